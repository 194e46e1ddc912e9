from backend import demo
from tests.processes import load_demo, open_store


def test_loading_the_demo_again_adds_nothing(home):
    with open_store(load_demo(load_demo(home))) as store:
        assert [(memory.name, memory.units) for memory in store.memories()] == [("demo", 40)]


def test_the_document_is_mostly_fuzzy_with_one_exact_match_and_one_without_any(home):
    with open_store(load_demo(home)) as store:
        found = [store.lookup(source, [demo.MEMORY], demo.PAIR) for source in demo.document()]
    scores = [matches[0].score if matches else 0 for matches in found]
    assert (scores.count(100), scores.count(0)) == (1, 1)
    assert min(score for score in scores if score) >= 60


def test_no_demo_segment_is_in_the_corpus(home, shared):
    with open_store(load_demo(home)) as store:
        units = list(store.units(demo.MEMORY))
    ours = [*demo.document(), *(unit.source for unit in units), *(unit.target for unit in units)]
    corpus = {
        " ".join(field.casefold().split())
        for path in (shared / "corpus").glob("*/*.tsv")
        for line in path.read_text("utf-8").split("\n")
        for field in line.split("\t")
    }
    assert len(corpus) > 100_000
    assert corpus.isdisjoint(" ".join(segment.text.casefold().split()) for segment in ours)
