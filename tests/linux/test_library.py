"""The library on this machine's own kernel."""
import mmap
import re

from support import counts, pmukit, records, run
from support.linux import PROGRAMS, needs_perf, values

pytestmark = needs_perf()
SCENES = PROGRAMS / "linux_scenes"


def play(scene, events="page-faults"):
    return records(run(SCENES, scene, events).stdout)


def faults(record):
    return counts(record)["page-faults"]


def test_a_region_counts_its_pages_beside_an_event_that_cannot_count():
    _, region = play("pages", "cs:u,page-faults,task-clock,software/config=0x7fff/")
    assert [faults(region)[key] for key in ("status", "min", "max")] == ["ok", 100, 100]
    assert values(region)["task-clock"] > 0
    assert "kernel mode" in counts(region)["cs:u"]["reason"]
    assert values(region)["software/config=0x7fff/"] is None


def test_what_a_set_cannot_do_is_refused_by_name():
    for events, words in (("cs,nosuch", "nosuch: no such event"),
                          ("task-clock:u", "task-clock:u: the unit cannot filter")):
        assert words in run(SCENES, "pages", events, status=1).stdout


def test_each_thread_counts_only_itself():
    regions = play("threads")[1::2]
    assert [(faults(region)["min"], faults(region)["status"]) for region in regions] == [
        (pages, "ok") for pages in range(1, 17)]


def test_threads_are_named_alike_whichever_came_first_field_case_46(tmp_path):
    for name in ("old", "new"):
        (tmp_path / name).write_text(run(SCENES, "threads", "page-faults").stdout)
    done = pmukit("report", "--format", "json", tmp_path / "old")
    region, = (record for record in records(done.stdout) if record["scope"] == "region")
    each = [faults(record) for record in records((tmp_path / "old").read_text())[1::2]]
    assert (region["name"], done.stderr) == ("touch (threads)", "")
    assert (faults(region)["min"], faults(region)["max"], faults(region)["value"]) == (
        1, 16, sum(count["value"] for count in each))
    pmukit("diff", "--fail-above", "@touch*=0%", tmp_path / "old", tmp_path / "new")


def test_another_thread_may_read_but_its_pass_is_suspect_field_case_22():
    output = run(SCENES, "stranger", "page-faults").stdout
    own, other = (int(value) for value in re.findall(r"peek 0 (\d+)", output))
    assert 100 <= own <= other
    assert "only the thread that opened it" in faults(records(output)[1])["reason"]


def test_a_forked_child_harms_nothing_and_can_open_its_own_set_field_case_22():
    inherited_total, inherited, _, own, _, parents = map(faults, play("forks"))
    assert inherited_total["status"] == inherited["status"] == "suspect"
    assert (own["status"], own["min"]) == ("ok", 100)
    assert parents["status"] == "ok" and parents["value"] >= 100


def test_a_child_that_ran_no_fork_handlers_is_told_apart_too_field_case_39():
    inherited_total, inherited, _, own, _, parents = map(faults, play("clones"))
    assert inherited_total["status"] == inherited["status"] == "suspect"
    assert "again after fork" in inherited["reason"]
    assert (own["status"], own["min"], parents["status"]) == ("ok", 100, "ok")


def test_task_hooks_from_another_thread_give_suspect_counts_field_case_39():
    task, = (faults(record) for record in play("strange-hooks") if record["name"] == "task")
    assert task["status"] == "suspect" and "only the thread that opened it" in task["reason"]


def test_closing_one_set_leaves_another_counting_and_no_descriptor_open():
    assert faults(play("two-sets")[-1])["value"] >= 100
    play("reopens", "faults,cs,cycles")


def test_a_suspended_set_does_not_count():
    [total] = play("suspends")
    assert faults(total)["status"] == "ok" and 2000 <= faults(total)["value"] < 5000


def test_an_edge_is_one_read_of_the_group():
    trace = run("strace", "-e", "trace=read,mmap", "-y", SCENES, "pages", "faults,cs,task-clock",
                status=None).stderr
    # Each of the 20 passes maps 101 pages. Between two of those lie an end and a begin.
    between_passes = trace.split(f"mmap(NULL, {101 * mmap.PAGESIZE},")[-20:-1]
    assert [piece.count("perf_event") for piece in between_passes] == [2] * 19


def test_a_label_names_the_event_and_a_period_is_noted():
    events = ("faults/name=mine/,software/config=2,name='a,b'/u,software/config=0x7fff,name=odd/,"
              "faults/period=9/")
    seen = counts(play("pages", events)[1])
    assert [(event, count.get("id")) for event, count in seen.items()] == [
        ("mine", "page-faults"), ("a,b", "page-faults:u"), ("odd", None),
        ("faults/period=9/", "page-faults")]
    assert [event for event in seen if "note" in seen[event]] == ["faults/period=9/"]
    assert "no effect on a count" in seen["faults/period=9/"]["note"]
    table = run(SCENES, "table", "{faults/name=mine/}:u,faults/period=9/").stdout
    assert re.search(r"^  mine:u +\d", table, re.M)
    assert "pmukit: faults/period=9/: period= says how often to sample" in table


def test_the_library_and_stat_name_an_event_alike_field_case_47(tmp_path):
    events = ("faults,cs,task-clock,software/config=2/,software/config=5/u,{minor-faults}:u,"
              "cpu-cycles")
    library, command = tmp_path / "library.json", tmp_path / "stat.json"
    library.write_text(run(SCENES, "pages", events).stdout)
    pmukit("stat", "--format", "json", "-o", command, "-e", events, "true")
    names = [[(count["event"], count.get("id"), count.get("unit"))
              for count in records(path.read_text())[0]["counts"]] for path in (library, command)]
    assert names[0] == names[1]
    assert [id_ for _, id_, _ in names[0]] == [
        "page-faults", "context-switches", None, "page-faults", "minor-faults:u", "minor-faults:u",
        "cycles"]
    assert names[0][2][2] == "ns"
