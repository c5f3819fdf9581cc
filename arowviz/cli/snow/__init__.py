"""`arowviz snow`: the original SNoW program's modes and flags."""

from pathlib import Path

from arowviz.cli.snow import modes
from arowviz.cli.snow.flags import FLAGS, Options, parse

MODES = {"-train": modes.train, "-test": modes.test, "-evaluate": modes.evaluate}
USAGE = """usage: arowviz snow -train -I EXAMPLES -F NETWORK [FLAG VALUE]...
       arowviz snow -test -I EXAMPLES -F NETWORK [FLAG VALUE]...
       arowviz snow -evaluate -x EXAMPLE -F NETWORK [FLAG VALUE]...
"""


def run(words: list[str]) -> None:
    mode = words[0] if words else "--help"
    if mode in ("-h", "--help"):
        print(USAGE, *(f"  {name} {flag.form:<26} {flag.meaning}" for name, flag in FLAGS.items()), sep="\n")
        return
    if mode in ("-server", "-interactive"):
        raise ValueError(f"{mode} is not offered; in Python, arowviz.read_network(path) has predict_one and learn_one")
    if mode not in MODES:
        raise ValueError(f"the first argument must be one of {', '.join(MODES)}, not {mode!r}")
    options = parse(words[1:])
    _check(mode, options)
    MODES[mode](options)


def _check(mode: str, options: Options) -> None:
    source = {"-x": options.example} if mode == "-evaluate" else {"-I": options.examples}
    for flag, value in (source | {"-F": options.network}).items():
        if not value:
            raise ValueError(f"{mode} needs {flag}, {FLAGS[flag].meaning}")
    if options.errors and options.output != "accuracy":
        raise ValueError("-E works only with -o accuracy")
    files = {
        "-I": options.examples,
        "-T": options.test,
        "-F": options.network,
        "-R": options.results,
        "-E": options.errors,
    }
    seen: dict[Path, str] = {}
    for flag, name in files.items():
        if not name or name == "/dev/null":
            continue
        if (other := seen.setdefault(Path(name).resolve(), flag)) != flag and flag != "-T":
            raise ValueError(f"{other} and {flag} name the same file, which would be overwritten")
