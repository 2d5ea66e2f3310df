"""What a comparison found, in plain sentences."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from mcc.common.prose import counted, listed
from mcc.stats.compare import Comparison, Pair
from mcc.stats.options import CORRECTIONS, TESTS

Label = Callable[[str], str]


def p_text(p: float) -> str:
    return f"{p:.4f}" if p >= 0.0001 else f"{p:.1e}"


def describe_test(comparison: Comparison, label: Label = str) -> str:
    options = comparison.options
    name = TESTS[options.test]
    name = name[0].upper() + name[1:]
    if options.rope is not None:
        return f"{name}, with differences up to {options.rope:g} taken as equivalent"
    if options.test_fraction is not None:
        name += f" (test fraction {options.test_fraction:.3g})"
    if options.test != "nemenyi" and len(comparison.pairs) > 1:
        family = "over all pairs"
        if options.control is not None and not comparison.control_was_chosen:
            family = f"against {label(options.control)}"
        name += f" with {CORRECTIONS[options.correction]} {family}"
    return f"{name}, at the {options.alpha:g} level"


def describe_tests(comparisons: Sequence[Comparison]) -> str:
    """Name each test once, as it ran where it had the most pairs to correct for."""
    by_test: dict[str, list[Comparison]] = {}
    for each in comparisons:
        by_test.setdefault(each.options.test, []).append(each)
    sentences = []
    for alike in by_test.values():
        fullest = max(alike, key=lambda each: len(each.pairs))
        if len({each.options.test_fraction for each in alike}) > 1:
            fullest = replace(fullest, options=replace(fullest.options, test_fraction=None))
        sentences.append(describe_test(fullest, fullest.panel.label))
    return ". ".join(sentences)


def pair_conclusion(pair: Pair, comparison: Comparison, label: Label = str) -> str:
    a, b = label(pair.a), label(pair.b)
    if pair.winner is not None:
        winner, loser = (a, b) if pair.winner == pair.a else (b, a)
        return (
            f"{winner} is {'credibly' if pair.posterior else 'significantly'} better than {loser}."
        )
    if pair.posterior and pair.posterior.equivalent >= 1 - comparison.options.alpha:
        return f"{a} and {b} are practically equivalent."
    if pair.posterior:
        return f"The data do not decide between {a} and {b}."
    if comparison.datasets_needed:
        return f"Too few data sets to tell {a} from {b}."
    return f"{a} and {b} do not differ significantly."


def overall_conclusion(
    comparison: Comparison, label: Label = str, after_answer: bool = False
) -> str:
    """After an answer, no oracle leads, and too few data sets have been mentioned already."""
    panel = comparison.panel
    if not comparison.pairs:
        return f"{label(panel.methods[0])} is the only method, so nothing is tested."
    is_unfair = after_answer and len(panel.oracles) < len(panel.methods)
    aside = panel.oracles if is_unfair else []
    ranks = {name: rank for name, rank in panel.mean_ranks.items() if name not in aside}
    leaders = [name for name, rank in ranks.items() if rank == min(ranks.values())]
    verb = "ranks first" if len(leaders) == 1 else "share the first rank"
    opening = "Oracles aside, " if aside else ""
    opening += f"{listed([label(name) for name in leaders])} {verb}."
    if comparison.datasets_needed and after_answer:
        return opening
    if comparison.datasets_needed:
        cure = " With repeats, one data set can be tested." if len(panel.datasets) == 1 else ""
        return (
            f"{opening} There are too few data sets for any pair to differ significantly: this "
            f"test of {counted(len(comparison.pairs), 'pair')} needs at least "
            f"{comparison.datasets_needed}, and has {len(panel.independent)}.{cure}"
        )
    subject = leaders[0] if comparison.options.control is None else comparison.options.control
    adverb = "credibly" if comparison.options.test == "bayes" else "significantly"
    outcomes: dict[str, list[str]] = {"better than": [], "worse than": [], "": []}
    for pair in comparison.pairs:
        if subject in (pair.a, pair.b):
            side = {None: "", subject: "better than"}.get(pair.winner, "worse than")
            outcomes[side].append(label(pair.b if pair.a == subject else pair.a))
    clauses = [
        f"{adverb} {side} {listed(names)}"
        if side
        else f"not {adverb} different from {listed(names)}"
        for side, names in outcomes.items()
        if names
    ]
    return f"{opening} {'It' if [subject] == leaders else label(subject)} is {'; '.join(clauses)}."


def friedman_conclusion(comparison: Comparison) -> str:
    result = comparison.friedman
    if result is None:
        return ""
    finding = "do not differ significantly" if result.p > comparison.options.alpha else "differ"
    return (
        f"Taken together, the ranks {finding}: Friedman chi-square({result.df}) = "
        f"{result.chi2:.2f}, p = {p_text(result.p)}; Iman-Davenport F = "
        f"{result.iman_davenport_f:.2f}, p = {p_text(result.iman_davenport_p)}."
    )
