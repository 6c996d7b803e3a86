"""Class lists as Moodle and Canvas export them."""

import pytest

from betahat.course.roster import Student, read_roster
from betahat.errors import DataError

HASH = "3f786850e387550fdab836ed7e6dc881de23001b"


@pytest.fixture
def read(tmp_path):
    def students(*lines, id_column=None):
        (tmp_path / "roster.csv").write_text("\n".join(lines), encoding="utf-8")
        roster, column = read_roster(tmp_path / "roster.csv", id_column)
        return list(roster.values()), column

    return students


@pytest.mark.parametrize(
    "heading",
    ["Número de identificação (ID)", "ID-nummer (ID)", "ID number (SIS)", "Student ID [registry]"],
)
def test_a_heading_may_end_in_brackets(read, heading):
    found = read(f"Nome,Apelido,{heading},Endereço de e-mail (escola)", "João,Sá,007,j@x.test")
    assert found == ([Student("007", "João Sá", "j@x.test")], heading)


def test_a_plain_heading_goes_before_one_with_brackets(read):
    assert read("ID (old),ID,Name", "1,2,Bo")[1] == "ID"


def test_two_headings_that_differ_in_their_brackets_are_not_guessed_between(read):
    with pytest.raises(DataError, match=r"`ID \(old\)` and `ID \(new\)`.*--id-column"):
        read("ID (old),ID (new),Email", "1,2,b@x.test")


@pytest.mark.parametrize(
    "lines",
    [
        ["Student,ID,SIS Login ID,Section,Student number (77)", '"Ek, Bo",501,boek,A,1'],
        ["Student,ID,SIS User ID,SIS Login ID,Section", '"Ek, Bo",501,,boek,A'],
        ["LastName,FirstName,ID,SIS Login ID,Section", "Ek,Bo,501,boek,A"],
    ],
)
def test_without_sis_ids_a_canvas_student_types_her_login(read, lines):
    (student,), column = read(*lines)
    assert (student.id, column) == ("boek", "SIS Login ID")
    assert student.canvas == ["Ek, Bo", "501", "", "boek", "A"]


def test_the_internal_id_is_taken_only_when_asked_for(read):
    lines = ["Student,ID,SIS Login ID,Section", '"Ek, Bo",501,,A']
    with pytest.raises(DataError, match="--id-column"):
        read(*lines)
    assert read(*lines, id_column="ID")[0][0].id == "501"


def test_a_translated_canvas_export_with_names_apart(read):
    students, _ = read(
        "LastName;FirstName;ID;SIS User ID;SIS Login ID;Section;Quiz (7)",
        ";;;;;;Manuell publicering",
        "    Möjliga poäng;;;;;;10,00",
        "Öberg;Åsa;501;007;asob;A;",
        ";Sukarno;502;008;suka;A;",
        f"Teststudent;;9;;{HASH};A;",
    )
    assert students == [
        Student("007", "Åsa Öberg", "", ["Öberg, Åsa", "501", "007", "asob", "A"]),
        Student("008", "Sukarno", "", ["Sukarno", "502", "008", "suka", "A"]),
    ]


@pytest.mark.parametrize("row", ['"Ng, Cy",502,,cyng,A', '"Ng, Cy",,,,'])
def test_a_real_student_without_an_id_is_never_passed_over(read, row):
    with pytest.raises(DataError, match="Ng, Cy.*has no `SIS User ID`"):
        read("Student,ID,SIS User ID,SIS Login ID,Section", '"Ek, Bo",501,007,boek,A', row)


def test_a_course_with_only_its_test_student_is_explained(read):
    with pytest.raises(DataError, match="lists no students"):
        read("Student,ID,SIS Login ID,Section", f'"Testar, Aluno",9,{HASH},A')
