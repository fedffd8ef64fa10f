"""A made-up corpus in which "bank" is used with three topics."""

import random

import pytest
from click.testing import CliRunner

from ray_wsd.cli.embed import embed

TOPICS = {
    "river": "river water fish mud boat stream shore reed",
    "money": "money loan cash credit deposit cheque account teller",
    "plane": "plane wing pilot turn altitude cockpit rudder glider",
}


def sentences(topic, count, seed=0):
    chance = random.Random(f"{topic} {seed}")
    for _ in range(count):
        words = chance.choices(TOPICS[topic].split(), k=8)
        if chance.random() < 0.5:
            words.insert(chance.randrange(9), "the bank")
        yield " ".join(words)


@pytest.fixture(scope="session")
def topics():
    return {topic: set(words.split()) for topic, words in TOPICS.items()}


@pytest.fixture(scope="session")
def write_text():
    """write_text(path, river=200, money=100) gives shuffled, unpunctuated lines."""

    def write(path, **counts):
        lines = [line for topic, count in counts.items() for line in sentences(topic, count)]
        random.Random(0).shuffle(lines)
        path.write_text("\n".join(lines) + "\n")
        return path

    return write


@pytest.fixture(scope="session")
def write_sample():
    """write_sample(path, river=20, money=10) gives Senseval's XML, with the topics as senses."""

    def write(path, seed=1, **counts):
        instances = []
        for topic, count in counts.items():
            lines = [line for line in sentences(topic, 10 * count, seed) if "bank" in line][:count]
            instances += [
                f'<instance id="{topic}{number}"><answer senseid="{topic}"/>'
                f"<context>{line.replace('bank', '<head>bank</head>')}.</context></instance>\n"
                for number, line in enumerate(lines)
            ]
        path.write_text(f'<corpus><lexelt item="bank.n">\n{"".join(instances)}</lexelt></corpus>')
        return path

    return write


@pytest.fixture(scope="session")
def run():
    """Runs `embed ARGUMENTS`. With fails=True, it must stop with a message, and gives that."""

    def invoke(*arguments, fails=False, **options):
        result = CliRunner().invoke(embed, list(map(str, arguments)), **options)
        if not isinstance(result.exception, SystemExit | None):
            raise result.exception
        assert bool(result.exit_code) == fails, result.output
        return result.stderr if fails else result

    return invoke


@pytest.fixture(scope="session")
def text(write_text, tmp_path_factory):
    return write_text(tmp_path_factory.mktemp("text") / "text.txt", river=400, money=200)


@pytest.fixture(scope="session")
def mssg(run, text, tmp_path_factory):
    folder = tmp_path_factory.mktemp("mssg")
    run("train", text, "--method", "mssg", "--senses", 2, "-o", folder)
    return folder
