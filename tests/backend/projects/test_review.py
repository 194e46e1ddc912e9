"""A second person's decisions and comments, here and through an outside reviser's file."""

import pytest

from backend.cli.main import main
from tests.backend.projects.jobs import unzipped, xliff, zipped

WORK = [
    ("Open the valve.", "Ouvrez la valve."),
    ("Wait a minute.", "Attendez une minute."),
    ("Close the door.", "Fermez la porte."),
]


class Job:
    def __init__(self, api, name, content):
        self.api = api
        made = api("POST", "/documents", data=content, filename=name, memory="m", from_="en", to="fr")
        self.id, self.path = made["id"], f"/documents/{made['id']}"

    @property
    def rows(self):
        return self.api("GET", f"{self.path}/rows")["rows"]

    def save(self, at, target, **more):
        self.api(
            "PUT", f"{self.path}/rows/{at}", {"version": self.rows[at]["version"], "target": target} | more
        )

    def review(self, at, **verdict):
        verdict = {"version": self.rows[at]["version"], "author": "Bo"} | verdict
        return self.api.send("POST", f"{self.path}/rows/{at}/review", verdict)

    def take(self, name, content, **query):
        return self.api("POST", f"{self.path}/review", data=content, filename=name, **query)

    def for_reviser(self, kind):
        return self.api.send("GET", f"{self.path}/review", format=kind).data


def confirmed(job):
    for at, (_, target) in enumerate(WORK):
        job.save(at, target, confirm=True, author="Ana")
    return job


@pytest.fixture
def job(api):
    return confirmed(Job(api, "a.txt", "\n\n".join(source for source, _ in WORK).encode()))


def memory(api):
    return sorted(unit.target.text for unit in api.store.units("m"))


def edited(kind, content, *changes):
    members = unzipped(content) if kind == "docx" else {"word/document.xml": content}
    for old, new in changes:
        assert old.encode() in members["word/document.xml"]
        members["word/document.xml"] = members["word/document.xml"].replace(old.encode(), new.encode())
    return zipped(members) if kind == "docx" else members["word/document.xml"]


def test_an_approved_correction_replaces_the_unit_and_shows_what_changed(api, job):
    job.review(0, decision="approved", target="Ouvrez la vanne.", comment="Their term.")
    review = job.rows[0]["review"]
    assert (review["decision"], review["reviewer"], review["translator"]) == ("approved", "Bo", "Ana")
    assert (review["translated"], review["comments"][0]["text"]) == (WORK[0][1], "Their term.")
    assert memory(api) == ["Attendez une minute.", "Fermez la porte.", "Ouvrez la vanne."]


def test_a_rejected_translation_is_offered_no_more_until_it_is_confirmed_again(api, job):
    job.review(0, decision="rejected")
    assert (job.rows[0]["state"], job.rows[0]["review"]["decision"]) == ("draft", "rejected")
    assert WORK[0][1] not in memory(api)
    job.save(0, "Ouvrez la vanne.", confirm=True)
    assert job.rows[0]["review"]["decision"] is None
    assert memory(api) == ["Attendez une minute.", "Fermez la porte.", "Ouvrez la vanne."]


def test_an_approval_is_of_one_text(job):
    seen = job.rows[0]["version"]
    job.save(0, "Ouvrez.")
    assert job.review(0, decision="approved", version=seen).status_code == 409
    job.review(0, decision="approved")
    job.save(0, "Ouvrez tout.")
    assert (job.rows[0]["state"], job.rows[0]["review"]["decision"]) == ("draft", None)


def test_decisions_and_comments_go_out_in_xliff_and_come_back(api):
    job = confirmed(Job(api, "a.xlf", xliff(*(source for source, _ in WORK)).encode()))
    job.review(0, decision="approved")
    job.review(1, decision="rejected", comment="Too <long> & slow")
    again = Job(api, "b.xlf", api.send("GET", f"{job.path}/export").data)
    reviews = [row["review"] or {} for row in again.rows]
    assert [review.get("decision") for review in reviews] == ["approved", "rejected", None]
    assert [(c["text"], c["author"]) for c in reviews[1]["comments"]] == [("Too <long> & slow", "Bo")]


@pytest.mark.parametrize(("kind", "name"), [("docx", "back.docx"), ("xliff", "back.xlf")])
def test_a_revisers_corrections_are_taken_and_those_that_no_longer_fit_are_reported(api, job, kind, name):
    sent = job.for_reviser(kind)
    assert job.take(name, sent) == {
        "corrected": 0,
        "approved": 0,
        "rejected": 0,
        "comments": 0,
        "misfits": [],
    }
    job.save(1, "Patientez.", confirm=True)
    back = edited(kind, sent, ("la valve", "la vanne"), ("une minute", "un instant"))
    report = job.take(name, back, approve=True, author="Cy")
    assert (report["corrected"], report["approved"]) == (1, 2)
    assert [(one["segment"], one["target"]) for one in report["misfits"]] == [(2, "Attendez un instant.")]
    assert memory(api) == ["Fermez la porte.", "Ouvrez la vanne.", "Patientez."]


def test_tracked_changes_are_accepted_and_a_lost_tag_is_reported(api):
    job = Job(api, "a.html", b"<p>Open it.</p><p>Press <b>Go</b>.</p>")
    job.save(0, "Ouvrez le.")
    job.save(1, job.rows[1]["source"])
    tracked = "</w:t></w:r><w:del><w:r><w:delText> le</w:delText></w:r></w:del><w:ins><w:r><w:t>-la</w:t>"
    changes = (" le.</w:t></w:r>", f"{tracked}</w:r></w:ins>"), ("⟦/1⟧", "")
    report = job.take("back.docx", edited("docx", job.for_reviser("docx"), *changes))
    assert (job.rows[0]["target"], job.rows[0]["state"]) == ("Ouvrez-la", "draft")
    assert [one["reason"] for one in report["misfits"]] == ["Its tags are not those of the source."]


def test_another_documents_file_is_refused(api, job):
    other = Job(api, "b.txt", b"Stop.")
    refused = api.send("POST", f"{job.path}/review", data=other.for_reviser("docx"), filename="b.docx")
    assert "has no segment of a.txt" in refused.json["error"]["message"]


def test_the_commands_do_the_same(api, job, tmp_path, capsys):
    file, number = tmp_path / "r.xlf", str(job.id)
    assert main(["documents", "review", number, "3", "--reject", "--comment", "Which door?"]) == 0
    assert main(["documents", "to-reviser", number, "-o", str(file)]) == 0
    file.write_bytes(edited("xliff", file.read_bytes(), ("la valve", "la vanne")))
    assert main(["documents", "from-reviser", number, str(file), "--approve"]) == 0
    assert "1 corrected, 2 approved, 0 rejected, 0 no longer fit" in capsys.readouterr().err
    assert memory(api) == ["Attendez une minute.", "Ouvrez la vanne."]
