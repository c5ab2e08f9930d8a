import pytest

from support import OFFLINE_SETTINGS, get_statuses
from termloop import Document, Project, TermloopError, import_verdicts, look_up, undo

EXPECTED_STATUSES = {"fuel pump": "accepted", "weekly": "rejected", "café filter": "accepted"}


def import_content(project, content, name="a.csv", encoding="utf-8", **options):
    path = project.folder.parent / name
    path.write_bytes(content.encode(encoding))
    return import_verdicts(project, path, **options)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "term,verdict\nfuel pump,yes\nweekly,no\nimpeller,\ncafé filter,yes\n"),
        ("a.CSV", "Verdict;Term\r\nYES;fuel pump\r\n;\r\nNo;weekly\r\n;impeller\r\n Yes ; café filter \r\n"),
        (
            "a.csv",
            "Review of pumps, May;;\n\nterm;verdict;context\nfuel pump;ja;a, b\nweekly;FALSCH;\ncafé filter;x;\n",
        ),
        ("a.csv", 'sep=,\n"term","verdict","context"\n"fuel pump",1,"two\nlines"\nweekly,0\ncafé filter,TRUE\n'),
        ("a.txt", "term\tverdict\nfuel pump\ty\nweekly\tn\nterm\tverdict\ncafé filter\toui\n"),
        ("a.csv", "```csv\nterm,verdict\nfuel pump,yes\nweekly,no\ncafé filter,yes\n```\n"),
        ("a.csv", "fuel pump,yes\nweekly,no\ncafé filter,yes\n"),
        ("a.csv", "Terms\nterm,verdict\nfuel pump,yes\nweekly,no\ncafé filter,yes\n"),
        ("a.txt", "fuel pump;ja\nweekly;nein\ncafé filter;ja\n"),
        ("a.txt", "fuel pump|1\nweekly|0\ncafé filter|1\n"),
        ("a.csv", "fuel pump,yes\nweekly,no\nimpeller\ntank\ncafé filter,yes\n"),
        ("a.txt", "fuel pump, yes\nweekly, no\ncafé filter, yes\n"),
        (
            "a.csv",
            "term,status\nfuel pump,accepted\nweekly,Rejected\nimpeller,predicted\nseal,disputed\ncafé filter,accepted",
        ),
        (
            "a.jsonl",
            '{"term":"fuel pump","verdict":true}\n\n'
            '{"term":"weekly","verdict":"no"}\n{"term":"café filter","verdict":1}',
        ),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_table_dialects_and_encodings_give_the_same_decisions(project, name, content, encoding):
    import_content(project, content, name, encoding)
    assert get_statuses(project) == EXPECTED_STATUSES


@pytest.mark.parametrize(
    ("name", "content", "terms"),
    [
        (
            "a.txt",
            "fuel pump\n\n1,25-dihydroxyvitamin D\nterm\nnuts, bolts\n",
            ["fuel pump", "1,25-dihydroxyvitamin D", "term", "nuts, bolts"],
        ),
        ("a.txt", '"smart" valve\n3" pipe\n', ['"smart" valve', '3" pipe']),
        ("a.csv", 'Term\nfuel pump\n"nuts, bolts"\n', ["fuel pump", "nuts, bolts"]),
        ("a.csv", "Our glossary\n\nTerm\nfuel pump\n", ["fuel pump"]),
        ("a.csv", "fuel pump;pompe\nimpeller;roue\n", ["fuel pump", "impeller"]),
        ("a.csv", "id,term,definition\n1,fuel pump,moves fuel\n2,impeller,turns\n", ["fuel pump", "impeller"]),
        ("a.txt", "```\nfuel pump\n```\n", ["fuel pump"]),
        ("a.txt", "Lease\nTerm\nTenant\n", ["Lease", "Term", "Tenant"]),
        ("a.csv", "lease,contract\nduration,term\ntenant,person\n", ["lease", "duration", "tenant"]),
        ("a.csv", "ID,Term (EN),Count\n1,fuel pump,1\n2,impeller,1\n", ["fuel pump", "impeller"]),
        ("a.txt", "- fuel pump\n- impeller\n3. 3-way valve\n", ["fuel pump", "impeller", "3-way valve"]),
        ("a.tsv", "fuel pump\tpompe\tnote\nimpeller\troue\n", ["fuel pump", "impeller"]),
    ],
)
@pytest.mark.parametrize("reject", [False, True])
def test_any_other_list_is_a_glossary_or_a_stop_list(project, name, content, terms, reject):
    import_content(project, content, name, reject=reject)
    assert get_statuses(project) == dict.fromkeys(terms, "rejected" if reject else "accepted")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "term,verdict\nfuel pump,yes\nweekly,maybe\n", "row 3: the verdict 'maybe'"),
        ("a.csv", "term,verdict\nfuel pump,yes\nfuel pump,no\n", "row 2 and row 3"),
        ("a.csv", "term,verdict\nfuel pump,yes\n,no\n", "row 3: a verdict with no term"),
        ("a.csv", "term,verdict\nnuts,bolts,yes\n", "row 2: more cells"),
        ("a.csv", "term,suggestion\nfuel pump,yes\n", "no `verdict` column"),
        ("a.csv", "term,keep\nfuel pump,yes\nweekly,no\n", "unclear whether"),
        ("a.csv", "fuel pump,,yes,a context\nweekly,,no,a context\n", "unclear whether"),
        ("a.csv", "term,status\nfuel pump,accepted\nweekly,acepted\n", "row 3: the status"),
        ("a.csv", 'term,verdict,context\nfuel pump,yes,"oops\nweekly,no,fine\n', "quotation mark"),
        ("a.csv", "fuel pump,y\nimpeller,n\ntank,?\n", "row 3: the verdict"),
        ("a.csv", "fuel pump,n\nimpeller,n\n", "unclear whether"),
        ("a.csv", "term,keep\nfuel pump,x\nimpeller,\n", "unclear whether"),
        ("a.csv", "term,status\nfuel pump,approved\ngas pump,B2\n", "row 3: the status 'B2'"),
        ("a.csv", "term,verdict,verdict\nfuel pump,yes,no\n", "row 2: two verdict columns disagree"),
        ("a.csv", "term,verdict\n#NAME?,yes\n", "row 2: a spreadsheet has turned"),
        ("a.csv", "x,status,score,source\nfuel pump,accepted,1,a.txt\n", "no column headed `term`"),
        ("a.csv", "1,fuel pump\n2,impeller\n", "holds numbers"),
        ("a.txt", "word " * 100, "row 1: over 300 characters"),
        ("a.txt", "\n\n", "no terms"),
        ("a.jsonl", '{"term": "a"}\n[1]\n', "line 2"),
        ("a.docx", "PK", "does not read"),
    ],
)
def test_an_unreadable_file_names_the_cause_and_imports_nothing(project, name, content, message):
    with pytest.raises(TermloopError, match=message):
        import_content(project, content, name)
    assert get_statuses(project) == {}


def test_reject_does_not_overrule_a_table_of_verdicts(project):
    with pytest.raises(TermloopError, match="verdicts of its own"):
        import_content(project, "term,verdict\nfuel pump,yes\n", reject=True)


def test_importing_twice_changes_nothing(project):
    first = import_content(project, "term,verdict\nfuel pump,yes\nimpellor,yes\nweekly,no\nhigh,\n")
    assert (first.accepted, first.rejected, first.not_judged, first.new) == (2, 1, 1, 3)
    assert first.not_in_documents == ["impellor"]
    assert import_verdicts(project, project.folder.parent / "a.csv").new == 0
    assert len(project.verdicts.list_verdicts()) == 3


@pytest.mark.parametrize("singular", [True, False])
def test_spellings_with_opposite_verdicts_are_split(project, singular):
    table = f"term,verdict\nfuel pump,{singular}\nfuel pumps,{not singular}\n"
    assert (import_content(project, table).edits, import_content(project, table).edits) == (1, 0)
    assert [entry.forms for entry in project.entries()] == [("fuel pump",) if singular else ("fuel pumps",)]
    assert sorted(get_statuses(project).values()) == ["accepted", "rejected"]
    undo(project)
    assert look_up(project, "fuel pump").entry.forms == ("fuel pump", "fuel pumps")


def test_a_rejected_homograph_is_not_exported_as_accepted(tmp_path):
    project = Project.create(
        [Document("a", "They resign. We resign. You re-sign it.")], tmp_path / "p", OFFLINE_SETTINGS
    )
    import_content(project, "term,verdict\nresign,no\nre-sign,yes\n")
    assert [(entry.term, entry.forms) for entry in project.entries()] == [("re-sign", ("re-sign",))]


def test_annotator_names_ignore_case_and_a_dispute_is_reported(project):
    import_content(project, "fuel pump\n")
    assert import_content(project, "fuel pump\n", annotator="Lead", reject=True).disputed == 0
    assert import_content(project, "fuel pump\n", annotator="second").disputed == 1


@pytest.mark.parametrize("words", ["WAHR FALSCH", "PRAWDA FAŁSZ", "ИСТИНА ЛОЖЬ", "SANT FALSKT", "DOĞRU YANLIŞ", "✔️ ❌"])
def test_yes_and_no_are_parsed_in_other_locales(project, words):
    import_content(project, "term;verdict\nfuel pump;{}\nweekly;{}\n".format(*words.split()))
    assert get_statuses(project) == {"fuel pump": "accepted", "weekly": "rejected"}


def test_a_term_that_is_deprecated_in_one_sense_only_is_accepted(project):
    result = import_content(
        project, "Term,Status\nseal,deprecated\nseal,approved\ngas pump,forbidden\nrotor,proposed\n"
    )
    assert get_statuses(project) == {"seal": "accepted", "gas pump": "rejected"}
    assert (result.accepted, result.rejected, result.deprecated, result.not_judged) == (1, 1, 1, 1)


def test_the_command_takes_a_column_and_mentions_undo(project, cli, tmp_path):
    (tmp_path / "a.csv").write_text("de;fr\nLaufrad;roue\n")
    exit_code, _, stderr = cli("import", "a.csv")
    assert exit_code == 1
    assert "1 (de), 2 (fr)" in stderr
    exit_code, _, stderr = cli("import", "a.csv", "--column", "French")
    assert (exit_code, get_statuses(project)) == (0, {"roue": "accepted"})
    assert "termloop undo" in stderr


def test_a_data_row_of_heading_words_is_not_the_header(project):
    import_content(
        project, "term,status,score,source\nappeal,accepted,1,a\nverdict,accepted,1,Glossary\njury,predicted,0.9,a\n"
    )
    assert get_statuses(project) == {"appeal": "accepted", "verdict": "accepted"}


def test_a_glossary_keeps_its_spelling_and_its_file(project, cli, tmp_path):
    glossary = "term,status\nBRAKE DISC,preferred\nbrake pad,preferred\nflowrate,preferred\nflow rate,deprecated\n"
    (tmp_path / "client.csv").write_text(glossary)
    assert "1 are rejected because the glossary marks them as deprecated" in cli("import", "client.csv")[2]
    assert {entry.term for entry in project.entries()} == {"brake disc", "brake pad", "flowrate"}
    assert "left as it is" in cli("export", "-o", "client.csv")[2]
    assert (tmp_path / "client.csv").read_text() == glossary


def test_an_import_reports_reversals_and_a_repeated_import_reverses_nothing(project, cli, tmp_path):
    (tmp_path / "old.txt").write_text("impeller\nweekly\n")
    (tmp_path / "review.csv").write_text("term,verdict\nweekly,no\n")
    cli("import", "old.txt")
    assert "reverses 1 earlier decision(s): weekly." in cli("import", "review.csv")[2]
    _, stdout, stderr = cli("import", "old.txt")
    assert ("0 new" in stdout, "1 of these do not decide" in stderr) == (True, True)
    assert [entry.term for entry in project.entries()] == ["impeller"]
