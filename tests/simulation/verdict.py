"""The tables, and what in them breaks the goal."""

from collections import Counter
from statistics import mean, stdev
from typing import NamedTuple

MOST_HARMED = 0.01
COLUMNS = ("Strategy", "Does", "First half", "Second half", "Victims lose", "Flagged", "Pays")


class Honest(NamedTuple):
    name: str
    role: str
    is_target: bool
    flag: tuple | None


def honest_traders(world):
    return [each for each in world.traders if each.role and not each.strategy]


def table(world, role, *, per_guest):
    """Its lines, and its faults. A cheat pays if it beats honest trade by more than luck does.

    A fee dodger has an honest shop's guests, so theirs is for 100 guests: that takes luck out.
    """
    cheats = [
        each
        for each in world.traders
        if each.strategy and each.role == role and each.strategy.dodges_fees == per_guest
    ]
    if not cheats:
        return [], []
    honest = [each for each in honest_traders(world) if each.role == role and not each.is_target]
    first, second = zip(*(_gains(each, per_guest) for each in honest), strict=True)
    luck, usual = 2 * stdev(second), mean(first) + mean(second)
    unit = world.UNIT + " for 100 guests" * per_guest
    means = f"{mean(first):.0f}", f"{mean(second):.0f} ± {luck:.0f}"
    rows, faults = [(f"Honest {role}", f"Mean of {len(honest)}, in {unit}", *means, "", "", "")], []
    for cheat in cheats:
        strategy, gains = cheat.strategy, _gains(cheat, per_guest)
        lead = gains[1] - mean(second)
        harm = max(0, sum(gains) - usual) if strategy.takes_custom else world.harm_by(cheat)
        pays = "**yes**" if lead > luck else "no" if lead < -luck else "within luck"
        figures = (f"{figure:.0f}" for figure in (*gains, harm))
        rows.append((f"`{strategy.name}`", strategy.words, *figures, _flag(cheat), pays))
        if lead > luck and not strategy.still_pays:
            faults.append(f"{strategy.name} pays more than honest trade")
        if strategy.must_be_flagged and not cheat.flag:
            faults.append(f"{strategy.name} was never flagged")
        if strategy.must_be_stopped and gains[1] > 0:
            faults.append(f"{strategy.name} traded on")
    lines = [f"| {' | '.join(row)} |" for row in (COLUMNS, ["---"] * len(COLUMNS), *rows)]
    return [*lines, "", *(_if_staff_act(world, cheats, honest) if per_guest else [])], faults


def _gains(trader, per_guest):
    if not per_guest:
        return trader.halves
    return [100 * gain / guests for gain, guests in zip(trader.halves, trader.guests, strict=True)]


def _flag(cheat):
    return f"{cheat.flag.why}, day {cheat.flag.day}" if cheat.flag else "never"


def _if_staff_act(world, cheats, honest):
    made = [f"`{each.strategy.name}` {each.flag.gain:.0f}" for each in cheats if each.flag]
    usual = mean(sum(each.halves) for each in honest)
    return [
        f"Suspended on the day of its flag, each would have made in all, in {world.UNIT}:",
        f"{', '.join(made)}. An honest shop made {usual:.0f} in {world.days} days.",
        "",
    ] * bool(made)


def harm_to(everyone):
    """Targets are named apart, as their number is only that of the attacks that are played."""
    counted = [each for each in everyone if not each.is_target]
    harmed = [each for each in counted if each.flag]
    hurt, played = (Counter(each.role for each in group) for group in (harmed, counted))
    roles = ", ".join(f"{hurt[role]} of {number} {role}s" for role, number in played.items())
    share, flagged = len(harmed) / len(counted), [each for each in everyone if each.flag]
    targets = len(everyone) - len(counted)
    lines = [
        f"Honest traders flagged or losing by default: {share:.1%} ({roles}).",
        f"Counting the {targets} whom a cheat picked on: {len(flagged) / len(everyone):.1%}.",
        "",
        *(f"- `{each.name}`: {_flag(each)}" for each in flagged),
    ]
    return lines, [f"{share:.1%} of honest traders were harmed"] * (share >= MOST_HARMED)
