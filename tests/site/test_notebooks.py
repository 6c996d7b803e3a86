"""The notebooks that a student downloads."""

import re
from pathlib import Path
from zipfile import ZipFile

import nbformat
from nbclient import NotebookClient

MACHINERY = re.compile(r"\{[\w:-]+\}`|```\{|^\([\w-]+\)=|\$\$ *\(eq-|\]\((?!https?:)[\w-]+\)", re.M)


def read_notebook(site, chapter):
    return nbformat.read(site / "notebooks" / f"{Path(chapter).name}.ipynb", as_version=4)


def test_notebook_is_plain_and_leaves_room_to_work(chapter, site):
    cells = read_notebook(site, chapter).cells
    text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert MACHINERY.findall(text) == []
    exercises = (site / f"{chapter}.html").read_text(encoding="utf-8").count('class="exercise ')
    assert text.count("### Exercise ") == exercises
    assert sum(cell.cell_type == "code" and not cell.source for cell in cells) == exercises


def test_notebook_runs_in_a_real_kernel_from_another_folder(chapter, site, tmp_path):
    notebook = read_notebook(site, chapter)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    assert any("image/png" in output.get("data", {}) for output in outputs)


def test_zip_holds_every_chapter_and_the_library_with_its_data(site, chapters):
    with ZipFile(site / "notebooks" / "betahat-notebooks.zip") as archive:
        names = archive.namelist()
        assert sum(name.endswith(".ipynb") for name in names) == len(chapters)
        (wheel,) = (name for name in names if name.endswith(".whl"))
        assert Path(wheel).name in archive.read("betahat-notebooks/requirements.txt").decode()
        with ZipFile(archive.open(wheel)) as library:
            shipped = set(library.namelist())
    assert {"betahat/data/plastic.csv", "betahat/show/plot/__init__.py"} <= shipped
