"""One set of an exercise's fields over another: a file over those it includes, then an option, then the assignment."""

import re

from gradekit.files.toml import Fields, merged

_REMOVABLE = ("condition", "given", "hidden", "part", "prefer", "quantity", "stories", "tables", "via")


def laid_over(base: Fields, changes: Fields) -> Fields:
    """Tables merge, and any other value replaces the earlier one. A new list of parts has none on request."""
    base = _without_asides(without_removed(base), changes)
    return merged(base | ({"on_request": []} if "parts" in changes else {}), changes)


def without_removed(fields: Fields) -> Fields:
    """An empty list in place of an entry, as in `condition.rising = []`, removes the included one."""
    tables = {name: fields[name] for name in _REMOVABLE if isinstance(fields.get(name), dict)}
    return fields | {name: {key: one for key, one in table.items() if one != []} for name, table in tables.items()}


def _without_asides(base: Fields, changes: Fields) -> Fields:
    """Where the changes give an `aside` quantity's name a meaning of their own, it leaves with all that uses it."""
    quantities, own = base.get("quantity", {}), _defined(changes)
    gone = {name for name in own & quantities.keys() if quantities[name].get("aside")}
    kept = {}
    for name, quantity in quantities.items():  # an aside stands after those that it needs
        if name in gone or (quantity.get("aside") and gone & names_in_text(quantity["formula"])):
            gone.add(name)
        else:
            kept[name] = quantity
    for name, quantity in kept.items() if gone else ():
        kept[name] = quantity | {"also": [text for text in quantity.get("also", ()) if not gone & names_in_text(text)]}
    return base | {"quantity": kept}


def _defined(fields: Fields) -> set[str]:
    def table(holder: Fields, name: str) -> Fields:
        return holder[name] if isinstance(holder.get(name), dict) else {}  # any other is refused later

    quantities, tables = table(fields, "quantity"), table(fields, "tables")
    columns = {column for name in tables for column in table(tables, name)}
    with_formulas = {name for name in quantities if "formula" in table(quantities, name)}
    return {*table(fields, "given"), *table(fields, "hidden"), *columns, *with_formulas}


def names_in_text(formula: str) -> set[str]:
    return set(re.findall(r"\w+", formula))
