"""Messages, with arguments and values spelled as R spells them."""

import re

DOTTED = (
    "penalize_diagonal return_whole_theta rho_increment nb_rho n_jobs keep_fits min_count min_samples "
    "drop_constant rank_by drop_incomplete allow_missing flsa_general"
)
WORDS = {name: name.replace("_", ".") for name in DOTTED.split()}
WORDS |= {"True": "TRUE", "False": "FALSE", "None": "NULL", "nan": "NA", "NaN": "NA", "inf": "Inf"}
WORDS |= {"DataFrame": "data frame", "list or dict": "list", "Series": "named vector", "NoneType": "NULL"}
PHRASES = {
    "Y.pick(name, ...)": "Y[c(name, ...)]",
    "split a DataFrame with table.groupby(labels)": "use split(table, labels)",
    ", and read files with read_classes": "",
    "subjects=[ids, ids]": "subjects=list(ids, ids)",
    "make it the index": "make it the row names",
}
WORD = re.compile(rf"""(?<![\w=])'[^']*'(?!\w)|\b({"|".join(WORDS)})\b""")


def respelled(message: str) -> str:
    """The message for a user of R. Quoted names are the user's own, and are left alone."""
    for phrase, spelling in PHRASES.items():
        message = message.replace(phrase, spelling)
    message = re.sub(r"not array\(\[ *([^]]*)\]\)", r"not c(\1)", message)
    return WORD.sub(lambda found: WORDS.get(found[1], found[0]), message)
