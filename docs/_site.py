"""MkDocs hook: the front page is the README, and the API reference comes from the docstrings."""

from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parents[1]


def on_files(files: Files, config: Any) -> Files:
    """Add the pages that have no file in docs/."""
    pages = {
        page: (ROOT / source).read_text(encoding="utf-8")
        for page, source in {"index.md": "README.md", "changelog.md": "CHANGELOG.md"}.items()
    }
    (packages,) = (section["API"] for section in config.nav if "API" in section)
    for page in packages:
        package = f"randcore.{Path(page).stem}"
        pages[page] = f"# {package}\n\n::: {package}\n"
    for page, text in pages.items():
        content = text.replace("](docs/", "](").replace("](CHANGELOG.md", "](changelog.md")
        files.append(File.generated(config, page, content=content))
    return files
