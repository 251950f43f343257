#!/bin/bash
# Write the files of this folder with the real tools, from made-up sequences.
# Last run with BLAST+ 2.12.0, DIAMOND 2.1.3, MMseqs2 14, Mash 2.3, FastANI 1.33,
# Clustal Omega 1.2.4, and Debian's phylip and libsvm-tools.
set -euo pipefail
out=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

# Two families of two, and a protein without relatives that the databases lack.
python - <<'END'
import random

rng = random.Random(0)


def families(letters, length, *rates):
    for name, rate in zip("ab", rates):
        first = rng.choices(letters, k=length)
        yield name + "1", "".join(first)
        yield name + "2", "".join(rng.choice(letters) if rng.random() < rate else x for x in first)


def fasta(path, sequences):
    with open(path, "w") as file:
        file.writelines(f">{name}\n{text}\n" for name, text in sequences)


acids = "ACDEFGHIKLMNPQRSTVWY"
proteins = list(families(acids, 120, 0.25, 0.3))
fasta("known.fa", proteins)
fasta("all.fa", [*proteins, ("c1", "".join(rng.choices(acids, k=120)))])
for genome in families("ACGT", 30000, 0.04, 0.08):
    fasta(genome[0] + ".fna", [genome])
with open("infile", "w") as file:  # the families differ at every site
    file.write(f" 4 40\na 1       {'AC' * 20}\na2        {'AC' * 19}AA\n")
    file.write(f"b1        {'GT' * 20}\nb2        {'GT' * 18}GGGG\n")
END

makeblastdb -in known.fa -dbtype prot -out db >/dev/null
blast() { blastp -query all.fa -db db -evalue 1e-3 -outfmt "$2" >"$out/$1"; }
ten="qseqid sseqid pident length mismatch gapopen qstart qend sstart send"
blast blast_6.tsv 6
blast blast_10.csv 10
blast blast_7_custom.tsv "7 sseqid qseqid evalue score bitscore stitle"
blast blast_6_more.tsv "6 std qlen slen"
blast blast_6_swapped.tsv "6 $ten bitscore evalue"
blast blast_6_late.tsv "6 $ten qlen slen evalue bitscore"
blast blast_6_short.tsv "6 qseqid sseqid bitscore evalue"

diamond makedb --in known.fa -d known --quiet -p 1
search="diamond blastp -q all.fa -d known --quiet -p 1"
$search --unal 1 -o "$out/diamond_unal.tsv"
$search --header simple --outfmt 6 qseqid sseqid pident bitscore -o "$out/diamond_header.tsv"

search="mmseqs easy-search all.fa known.fa"
$search "$out/mmseqs.tsv" tmp --threads 1 -v 0 -k 5
$search "$out/mmseqs_header.tsv" tmp --threads 1 -v 0 -k 5 --format-mode 4 \
  --format-output query,target,fident,evalue,bits

mash sketch -o all a1.fna a2.fna b1.fna b2.fna 2>/dev/null
mash dist all.msh all.msh >"$out/mash_dist.tsv"
mash dist -d 0.2 all.msh all.msh >"$out/mash_near.tsv"
mash dist -t all.msh all.msh >"$out/mash_table.tsv"
mash dist -t -d 0.2 all.msh all.msh >"$out/mash_near_table.tsv"
mash triangle all.msh >"$out/mash_triangle.txt" 2>/dev/null
mash triangle -E all.msh >"$out/mash_edges.tsv" 2>/dev/null
mash sketch -o old a1.fna b1.fna 2>/dev/null
mash dist old.msh a2.fna b2.fna >"$out/mash_new.tsv" 2>/dev/null

ls -- ??.fna >list
fastANI --ql list --rl list -o "$out/fastani.tsv" --matrix 2>/dev/null

clustalo -i known.fa --full --distmat-out "$out/clustalo.txt" -o aligned --force
clustalo -i known.fa --full --percent-id --distmat-out "$out/clustalo_percent.txt" -o aligned --force

printf 'D\nD\nY\n' | phylip dnadist >/dev/null && mv outfile "$out/dnadist.txt"
printf 'D\nD\nL\nY\n' | phylip dnadist >/dev/null && mv outfile "$out/dnadist_lower.txt"

printf '1 1:2 3:4\n-1 2:1\n1 1:1 3:5\n-1\n' >raw
svm-scale -l 0 raw >"$out/svm_scale.txt"
