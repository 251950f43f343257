"""Files that are no format of ours, and would otherwise pass for a table or a list of texts."""

import re

from pbsc.io._data import Data
from pbsc.io._input_file import InputFile
from pbsc.io._messages import AS_LINES, UnreadableError, shown

_TO_FASTA = "Convert it to FASTA"
_TO_GRAPHML = "Convert it to GraphML, as networkx.write_graphml does"
# How the file starts, once its blank lines are dropped, and what to say of it.
_SIGNATURES = {
    r"(?:T?BLAST[NPX]|PSIBLAST) \d+\.\d": "BLAST's pairwise report. Search again with -outfmt 7",
    r"CLUSTAL\b.*alignment|# STOCKHOLM \d|#NEXUS": f"an alignment. {_TO_FASTA}",
    r"\s*\d+ +\d+\n.{10} *[A-Za-z?*. -]{20,}\n": f"a PHYLIP alignment. {_TO_FASTA}",
    r"@.+\n[A-Za-z.]+\n\+.*\n.": f"FASTQ. {_TO_FASTA}",
    r"LOCUS {2,}\S+ +\d+ (?:bp|aa)": f"a GenBank file. {_TO_FASTA}",
    r"ID {3}\S.*\d+ (?:BP|AA)\.": f"an EMBL or UniProt file. {_TO_FASTA}",
    r"@(?:HD\tVN|SQ\tSN):": "SAM. Write the hits in BLAST's tabular format",
    r"##fileformat=VCF": "VCF. Export a table with a row for each sample",
    r"(?:#.*\n)?# *target name .* query name": "HMMER's table. Keep its query, target and score",
    r"(?i:(?:%.*\n)*@relation\s)": "ARFF. Save it as CSV",
    r"%%MatrixMarket": "a Matrix Market file. Save it with scipy.sparse.save_npz",
    r"(?:#.*\n)*@<TRIPOS>|HEADER {4}.{40}\d\d-[A-Z]{3}-\d\d": "a structure. Convert it to SDF",
    r"(?:Creator .*\n|Version .*\n)*graph\s*\[": f"GML. {_TO_GRAPHML}",
    r"(?:strict )?(?:di)?graph(?: \S+)? ?\{": f"a Graphviz file. {_TO_GRAPHML}",
    r"(?i:\*vertices \d+\n)": f"a Pajek file. {_TO_GRAPHML}",
    r"\S+ \S+ \{(?:'weight': .*)?\}\n": "networkx's list of edges. Use write_weighted_edgelist",
    r"__label__\S+ .*\n__label__": "fastText's input. Write a label, a tab and a text on each line",
    r"\(+\s*[^\s(),:]+:[\d.]+(?:e-\d+)?,": "a Newick tree. Give the distances behind it",
    r"(?i:\s*<(?:!doctype html|html|table)\b)": "a web page. Download the file itself",
    r"version https://git-lfs": "a Git LFS pointer. Fetch the file itself, with git lfs pull",
    r"\s*(?:\[\s*)?\{\s*'[^'\n]*'\s*:": "Python's printed dicts. Write them with json.dumps",
    r"\s*(?:array\()?\[\s*\[\s*-?[\d.]+[\s,]": "a printed array. Save it as .npy or CSV",
}
_NUMBER = re.compile(r"[+-]?\d*[.,]\d+(?:[eE][+-]?\d+)?")


def refuse_foreign(source: InputFile) -> None:
    start = "".join(line[:500] + "\n" for line in source.sample)
    for signature, what in _SIGNATURES.items():
        if re.match(signature, start):
            raise UnreadableError(f"It looks like {what}.", AS_LINES)


def refuse_numbers_as_texts(data: Data) -> None:
    """Lines that are mostly decimals are a table or a format that did not quite fit."""
    texts = data.data[-200:]
    rows = [re.split(r"[\s;|:=]+", text[:500].strip()) for text in texts]
    counts = [sum(bool(_NUMBER.fullmatch(word)) for word in row) for row in rows]
    numeric = [n >= 2 and 3 * n >= len(row) for n, row in zip(counts, rows, strict=True)]
    if data.format == "lines" and 2 * sum(numeric) > len(rows):
        raise UnreadableError(
            f"Lines such as {shown(texts[numeric.index(True)])} are mostly numbers, but fit no "
            "format.",
            ("For a table with spaces between its cells", {"format": "whitespace"}),
            ("For a table with colons between its cells", {"separator": ":"}),
            AS_LINES,
        )
