import contextlib

import numpy as np
import pytest

from qa_gui.errors import InputError
from qa_gui.io.fasta import read_fasta
from qa_gui.sequence.priors import Priors
from qa_gui.sequence.user_files import override_priors
from qa_gui.structure.residues import AMINO_ACIDS, decode
from qa_gui.structure.target import Target

SEQUENCE = "MKVLAAGIDEWRHYSTNQPCFLKEGDRTVA"
OTHER = "GSHPEEYLRQIWDNAKTCMSVFGPLHRYEQ"
KIN = SEQUENCE[:5] + "WWW--" + SEQUENCE[10:]


def rows(template, sequence=SEQUENCE):
    return "".join(template.format(n=number, a=letter) + "\n" for number, letter in enumerate(sequence, 1))


def pssm(percentages=True):
    scores = "".join(f"{8 if letter == 'W' else -10:3}" for letter in AMINO_ACIDS)
    shares = "".join(f"{100 * (letter == 'W'):4}" for letter in AMINO_ACIDS) + "  1.88 1.14"
    header = "\nLast position-specific scoring matrix computed\n  " + "  ".join(AMINO_ACIDS * (1 + percentages))
    footer = "\n      K   Lambda\nStandard Ungapped    0.1244     0.3083\n"
    return header + "\n" + rows("{n:5} {a}  " + scores + shares * percentages) + footer


def ss2(sequence=SEQUENCE):
    return "# PSIPRED VFORMAT (PSIPRED V4.0)\n\n" + rows("{n:4} {a} H   0.100  0.700  0.200", sequence)


PREDICTIONS = {
    "spinex": "# index AA SS phi1 psi1 P_E P_C P_H ASA\n" + rows("{n} {a} H -60.0 -40.0 0.2 0.1 0.7 52.0"),
    "spider2": "#\tAA\tSS\tASA\tPhi\tP(C)\tP(E)\tP(H)\n" + rows("{n}\t{a}\tH\t52.0\t-60.0\t0.1\t0.2\t0.7"),
    "spider3": "# SEQ SS ASA Theta(i-1=>i+1) P(C) P(H) P(E)\n" + rows("{n} {a} H 52.0 90.0 0.1 0.7 0.2"),
    "netsurfp": "id, seq, n, rsa, p[q3_H], p[q3_E], p[q3_C], p[q8_H]\n" + rows(">t,{a},{n},0.5,0.7,0.2,0.1,0.3"),
    "netsurfp, reordered": "p[q3_C],rsa,n,p[q3_E],id,p[q3_H],seq\n" + rows("0.1,0.5,{n},0.2,>my protein 1-30,0.7,{a}"),
    "netsurfp, from pandas": ",id,seq,n,rsa,p[q3_H],p[q3_E],p[q3_C]\n" + rows("0,t,{a},{n},0.5,0.7,0.2,0.1"),
}
ALIGNMENTS = {
    "a3m": f">ss_pred\n{'H' * 30}\n>q\n{SEQUENCE}\n>k\nmm{KIN[:15]}kk{KIN[15:]}\n\0",
    "fasta": f">q\n--{SEQUENCE[:15]}\n{SEQUENCE[15:]}\n>k\n--{KIN}\n",
    "a2m": f">q\n..{SEQUENCE}\n>k\nmm{KIN}\n",
    "lower case, query second": f">k\n{KIN.lower()}\n>q\n{SEQUENCE.lower()}\n",
    "stockholm": f"# STOCKHOLM 1.0\n#=GS q DE x\nq {SEQUENCE[:9]}\nk {KIN[:9]}\n\nq {SEQUENCE[9:]}\nk {KIN[9:]}\n//\n",
    "clustal": f"CLUSTAL O(1.2.4)\n\nq   {SEQUENCE} 30\nk   {KIN} 28\n    ***.:\n",
    "stockholm, stale markup": f"\n# STOCKHOLM 1.0\n#=GS gone DE x\nq\t{SEQUENCE}\nk\t{KIN.lower()}\n#=GR k PP 9\n//",
    "stockholm, two queries": f"# STOCKHOLM 1.0\nq {OTHER}\n//\n# STOCKHOLM 1.0\nq {SEQUENCE}\nk {KIN}\n//\n",
    "clustal, bare blocks": f"CLUSTAL\n\nq {SEQUENCE[:9]}\nk {KIN[:9]}\n\nq {SEQUENCE[9:]}\nk {KIN[9:]}",
    "colabfold complex": f"#30,30\t1,1\n>1\n{OTHER}{SEQUENCE}\n>2\n{OTHER}{'-' * 30}\n>k\n{'-' * 30}{KIN}\n",
    "two queries": f">1\n{OTHER[:20]}\n\0>q\n{SEQUENCE}\n>k\n{KIN}\n\0",
}


@pytest.fixture
def override(tmp_path):
    def override(text, *kinds, chains=(SEQUENCE,)):
        target, path = Target(chains), tmp_path / "given"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        zeros = [np.zeros((len(target), *shape), np.float32) for shape in [(20,), (), (3,), (), (17,)]]
        priors = Priors(*zeros[:2], "esm", *zeros[2:], zeros[0], (), "esm", {})
        result = priors
        for kind in kinds:
            result = override_priors(result, target, kind, path)
        assert not any(array.any() for array in zeros)
        return result

    return override


@pytest.mark.parametrize("form", ALIGNMENTS)
def test_every_form_of_one_alignment_gives_one_profile(override, form):
    plain, priors = override(f">q\n{SEQUENCE}\n>k\n{KIN}", "profile"), override(ALIGNMENTS[form], "profile")
    assert np.allclose(priors.profile, plain.profile)
    assert list(np.flatnonzero(priors.indel)) == [8, 9]
    assert set(decode(np.argsort(priors.profile[5])[-2:])) == {"A", "W"}
    assert (priors.profile_kind, priors.overrides) == ("alignment", {"profile": "given"})


@pytest.mark.parametrize("percentages", [True, False])
def test_a_pssm_gives_its_favoured_residue(override, percentages):
    profile = override(pssm(percentages), "profile").profile
    assert decode(profile.argmax(axis=1)) == "W" * 30
    assert np.allclose(profile.sum(axis=1), 1)


@pytest.mark.parametrize("form", PREDICTIONS)
def test_each_predictor_has_its_own_order_of_columns(override, form):
    priors = override(PREDICTIONS[form], "secondary", "accessibility")
    assert np.allclose(priors.secondary, [0.7, 0.2, 0.1], atol=1e-3)
    assert priors.accessibility[SEQUENCE.index("G")] == 0.5


@pytest.mark.parametrize(
    "text",
    [
        ss2(),
        "\ufeff" + ss2().replace("\n", "\r\n"),
        rows("{n},{a},H,0.1,0.7,0.2"),
        "From the server\n" + rows('{n};"{a}";H;0,1;0,7;0,2') + "\nThe end",
    ],
    ids=["plain", "windows", "commas", "decimal commas"],
)
def test_psipred_reads_the_same_however_it_is_saved(override, text):
    assert np.allclose(override(text, "secondary").secondary, [0.7, 0.2, 0.1], atol=1e-3)


def test_psipreds_horizontal_form_gives_states_and_confidence(override):
    text = f"Conf: {'9' * 20}\nPred: {'E' * 20}\n  AA: {SEQUENCE[:20]}\n\nConf: {'0' * 10}\nPred: {'H' * 10}\n  AA: "
    secondary = override(text + SEQUENCE[20:], "secondary").secondary
    assert list(secondary.argmax(axis=1)) == [1] * 20 + [0] * 10
    assert secondary[0].max() > 0.9 > 0.4 > secondary[-1].max()


def test_a_file_applies_to_the_residues_and_chains_that_have_its_sequence(override):
    mutant = "HHHHHH" + SEQUENCE[4:15] + "G" + SEQUENCE[16:]
    priors = override(ss2(mutant), "secondary", chains=(SEQUENCE, OTHER, SEQUENCE))
    covered = [*range(4, 15), *range(16, 30)]
    assert list(np.flatnonzero(priors.secondary[:, 0])) == covered + [60 + position for position in covered]
    assert priors.overrides == {"secondary": "given (50 of 90 residues)"}


@pytest.mark.parametrize(
    ("text", "kind", "cause"),
    [
        (ss2(OTHER), "secondary", "is for another sequence: GSHPEEYLRQIW.*MKVLAAGIDEWR"),
        (f">q\n{OTHER}\n", "profile", "is for another sequence"),
        (ss2(), "accessibility", "holds no accessibility"),
        (pssm(), "secondary", "holds no secondary structure"),
        (ss2(), "profile", "holds no profile"),
        (f">q\n{SEQUENCE}\n>k\n{SEQUENCE[3:]}", "profile", "not aligned"),
        (ss2()[:-8], "secondary", "line 32 has 5 values"),
        (ss2().replace("   5 A", "#  5 A"), "secondary", "residue 6 stands where residue 5"),
        (ss2().replace("0.700", "nan", 1), "secondary", "line 3: 'nan'"),
        (PREDICTIONS["spider3"].replace(" SS ", " "), "secondary", "header"),
        (ALIGNMENTS["stockholm"][:-9], "profile", "not a whole Stockholm alignment"),
        (ALIGNMENTS["clustal"][:-20], "profile", "not a whole Clustal alignment"),
        ("HHsearch 1.6\n", "profile", "profile HMM"),
    ],
    ids=range(13),
)
def test_a_file_that_cannot_serve_is_explained(override, text, kind, cause):
    with pytest.raises(InputError, match=f"given.*{cause}"):
        override(text, kind)


@pytest.mark.filterwarnings("error")
def test_a_damaged_file_gives_usable_values_or_a_message(override, tmp_path):
    rng = np.random.default_rng(0)
    samples = [(text, "profile") for text in (*ALIGNMENTS.values(), pssm())]
    samples += [(text, "secondary") for text in (*PREDICTIONS.values(), ss2(), "Conf: 99\nPred: HH\n  AA: MK")]
    pieces = [b"", b"\n", b"\0", b">", b"#", b"-", b" ", b",", b"1e999", b"X", b"a", b"0", b"\xff", "ß²".encode()]
    for text, kind in samples * 60:
        content = text.encode()
        for _ in range(rng.integers(1, 4)):
            start = rng.integers(len(content) + 1)
            content = (
                content[:start] + pieces[rng.integers(len(pieces))] + content[start + rng.choice([0, 1, 9, 999]) :]
            )
        with contextlib.suppress(InputError):
            values = getattr(override(content, kind), kind)
            assert values.min() >= 0
            assert np.isin(values.sum(axis=1).round(3), [0, 1]).all()
        with contextlib.suppress(InputError):
            assert set("".join(read_fasta(tmp_path / "given"))) <= set(AMINO_ACIDS)
