import pytest

import arowviz as av

EXAMPLES = "0,10,11:\n1,10,12:\n0,11:\n1,12(2):\n"


@pytest.fixture
def files(write):
    examples = write("train.snow", EXAMPLES)
    return examples, examples.with_name("net")


@pytest.fixture
def snow(command, files):
    return lambda mode, *flags: command("snow", mode, "-I", files[0], "-F", files[1], *flags)


def test_raw_mode_is_the_textbook_perceptron(snow, files):
    # Node 0: rows 1 and 3 are below the threshold of 1.5 and add; row 2 scores 1 and is left alone.
    assert snow("-train", "-z", "+", "-P", "1,1.5:0-1") == (0, "", "")
    assert [line.replace(":", " ").split() for line in files[1].read_text().splitlines()[:4]] == [
        ["target", "0", "1", "1", "2", "2", "perceptron", "0", "1", "1.5", "0"],
        ["0", "0", "10", "2", "1", "1.0"],
        ["0", "0", "11", "2", "2", "2.0"],
        ["0", "0", "12", "2", "0", "0.0"],
    ]


@pytest.mark.parametrize(
    ("mode", "lines"),
    [
        ("winners", ["0", "1", "0"]),
        ("allpredictions", ["Example 1 Label: 0", "0:\t1*", "1:\t0"]),
        ("softmax", ["Example 1 Label: 0", "0:        0.8808*", "1:        0.1192"]),
        ("allboth", ["Example 1 Label: 0", "0:\t1       0.81757             3        0.8808*"]),
    ],
)
def test_output_modes(snow, mode, lines):
    snow("-train", "-z", "+", "-P", "1,1.5:0-1")
    assert snow("-test", "-z", "+", "-o", mode)[1].splitlines()[2 : 2 + len(lines)] == lines


def test_row_limit_unlabelled_input_and_abstaining(snow):
    snow("-train", "-z", "+", "-P", "1,1.5:0-1")
    out = snow("-test", "-o", "allpredictions", "-L", "1", "-l", "-")[1]
    assert out.splitlines()[2:5] == ["Example 1 Not labeled.", "0:\t1", ""] and "Accuracy" not in out
    assert "Overall Accuracy - undefined  (0 / 0)" in snow("-test", "-p", "2")[1]


def test_evaluate(snow, command, files):
    snow("-train", "-z", "+", "-P", "1,1.5:0-1")
    for example, winner in (("12,99:", "1\n"), ("11", "0\n"), ("11;1:", "1\n"), ("99:", "0\n")):
        assert command("snow", "-evaluate", "-F", files[1], "-x", example)[:2] == (0, winner)


def test_flags_from_a_file_yield_to_the_command_line(snow, write, files):
    snow("-train", "-A", write("flags", "# raw\n-z +\n-W :0\n-B :1\n-r 5\n"), "-r", "1", "-f", "+")
    learner = av.read_network(files[1])
    assert [(a.rule, a.targets) for a in learner.model_.algorithms] == [("winnow", [0]), ("bayes", [1])]
    assert "4294967294" in files[1].read_text()


@pytest.mark.parametrize(("flags", "length"), [("-M -", 1000), ("-M +", 501), ("-g -", 501)])
def test_the_initial_weight_goes_by_the_first_thousand_ids_or_the_whole_file(snow, files, flags, length):
    files[0].write_text(f"0,{','.join(map(str, range(2, 1001)))}:\n1,2:\n")
    snow("-train", "-W", ":0-1", *flags.split())
    assert av.read_network(files[1]).model_.algorithms[0].initial_weight == pytest.approx(3 * 4 / length)


def test_testing_during_training(snow, files):
    out = snow("-train", "-W", ":0-1", "-r", "1", "-T", files[0], "-c", "2")[1]
    assert out.count("Overall Accuracy") == 3 and "Testing after 2 examples" in out


def test_conjunctions_are_written_out(snow, files):
    snow("-train", "-g", "+,+")
    assert (
        files[0].with_suffix(".snow.conjunctions").read_text()
        == "0,10,11,100011:\n1,10,12,100012:\n0,11:\n1,12(2.0):\n"
    )


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-Q 1", "no flag '-Q'"),
        ("-r", "-r needs a value"),
        ("-r 0", "-r takes"),
        ("-W 1.3:0-1", "-W takes"),
        ("-W :3-1", "-W takes"),
        ("-e percent:30", "-e takes"),
        ("-w nan", "-w takes"),
        ("-B :0-1 -d rel", "naive Bayes cannot"),
        ("-T missing.snow", "missing.snow"),
        ("-R no/such/folder", "cannot be written"),
    ],
)
def test_a_bad_flag_is_named_and_the_network_kept(snow, files, flags, cause):
    files[1].write_text("precious")
    status, _, said = snow("-train", *flags.split())
    assert status == 2 and cause in said and files[1].read_text() == "precious"


def test_a_bad_example_is_named_and_the_network_kept(snow, files):
    files[0].write_text(EXAMPLES + "1,-5:\n")
    files[1].write_text("precious")
    assert "line 5" in snow("-train")[2] and files[1].read_text() == "precious"
    assert "net, line 1" in snow("-test")[2]


def test_an_overflow_names_the_example_and_keeps_the_network(snow, files):
    files[0].write_text("0,5: 1,6: 0,5: 0,5(1e308):")
    files[1].write_text("precious")
    said = snow("-train", "-P", "0.1,4,5:0-1")[2]
    assert files[0].name in said and "on example 4" in said and files[1].read_text() == "precious"


def test_an_input_is_never_an_output(command, files):
    assert "same file" in command("snow", "-train", "-I", files[0], "-F", files[0])[2]
    assert files[0].read_text() == EXAMPLES


@pytest.mark.parametrize("mode", ["-server", "-interactive"])
def test_other_modes_point_to_the_library(command, mode):
    assert "arowviz.read_network" in command("snow", mode)[2]
