"""Finding a data set's files: in $PBSC_DATA, then in the cache, then by download."""

import hashlib
import io
import os
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_GITHUB = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class Origin:
    """One table of sources.toml: files that belong together in one folder."""

    address: str
    folder: str
    sha256: dict[str, str]
    inside: str | None = None

    def on_disk(self) -> bool:
        """Whether the files are there, without reading them."""
        return self._local_folder() is not None or self._all_in(cache_folder() / self.folder)

    def fetch(self) -> list[Path]:
        """Return the files, each checked against its SHA-256."""
        if (folder := self._local_folder()) is not None:
            # The user's own folder is never written to, so a bad file there is an error.
            if damaged := self._unsound(folder):
                raise OSError(
                    f"{folder / damaged[0]} is not the published file: its SHA-256 should be "
                    f"{self.sha256[damaged[0]]}. Replace it, or remove it to have it downloaded."
                )
        else:
            folder = cache_folder() / self.folder
            archives: dict[str, io.BytesIO] = {}
            for name in self._unsound(folder):
                self._download(name, folder, archives)
        return [folder / name for name in self.sha256]

    def _local_folder(self) -> Path | None:
        root = os.environ.get("PBSC_DATA")
        if root and self._all_in(folder := Path(root).expanduser() / self.folder):
            return folder
        return None

    def _all_in(self, folder: Path) -> bool:
        return all((folder / name).is_file() for name in self.sha256)

    def _unsound(self, folder: Path) -> list[str]:
        return [name for name, digest in self.sha256.items() if _digest(folder / name) != digest]

    def _download(self, name: str, folder: Path, archives: dict[str, io.BytesIO]) -> None:
        import pooch

        base = (os.environ.get("PBSC_DATA_URL") or _GITHUB).rstrip("/")
        url = f"{base}/{self.address}{name if self.inside is None else ''}"
        http: Any = pooch.HTTPDownloader(timeout=30, chunk_size=2**16)

        def unzip(url: str, target: Any, _: Any, check_only: bool = False) -> None:
            # pooch then checks the member itself, and keeps nothing else of the archive.
            if url not in archives:
                http(url, archives.setdefault(url, io.BytesIO()), None)
            with zipfile.ZipFile(archives[url]) as archive:
                Path(target).write_bytes(archive.read(f"{self.inside}{name}"))

        downloader: Any = http if self.inside is None else unzip
        try:
            pooch.retrieve(url, f"sha256:{self.sha256[name]}", name, folder, downloader=downloader)
        except (OSError, ValueError, KeyError, zipfile.BadZipFile) as error:
            raise OSError(
                f"Could not get {name} from {url}: {str(error).rstrip('.')}. Put a copy in "
                f"{folder}, or set PBSC_DATA to a folder that holds {self.folder}/{name}, or set "
                "PBSC_DATA_URL to a mirror."
            ) from error


def cache_folder() -> Path:
    if folder := os.environ.get("PBSC_CACHE"):
        return Path(folder).expanduser()
    import pooch

    return Path(pooch.os_cache("pbsc"))


def _digest(path: Path) -> str | None:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None
