"""What the names of rows and columns say about their contents."""

import re

from ..inputs.tables import ID_HEADER

SAMPLE_HEADER = re.compile(
    r"(?i)#?(sample|subject|patient|participant|individual|donor|respondent)s?[\W_]?(id|name|no|number)?"
)
FEATURE_HEADER = re.compile(
    r"(?i)#?((gene|probe(set)?|feature|protein|transcript|entrez|ensembl|hgnc|otu|asv|taxon|metabolite|compound)"
    r"s?[\W_]?)+(id|name|symbol)?s?|id_ref|symbol"
)
CLASS_HEADER = re.compile(
    r"(?i)(class|group|condition|label|status|treatment|diagnosis|phenotype|(sub)?type)(e?s)?( \(\d+\))?"
)

SAMPLE_NAME = re.compile(
    r"(?i)(GSM|[SED]RR)\d+.*|(TCGA|GTEX)[-.].*|.*\.(CEL(\.gz)?|bam)|(sample|subject|patient|obs)[\W_]?\d+"
)
SHORT_SAMPLE_NAME = re.compile(r"(?i)s[\W_]?\d+")
"""Weaker evidence, since a questionnaire's items can be S1, S2 and so on too."""
FEATURE_NAME = re.compile(
    r"(?i)ENS[A-Z]*[GTP]\d+.*|FBgn\d+|.*_[as]t|AFFX.*|ILMN_\d+|cg\d{8}|(gene|probe|feature|otu|asv)[\W_]?\d+"
)

COVARIATE = re.compile(
    r"(?i)(age|sex|gender|race|ethnicity|education|smok(er|ing)|batch|plate|lane|site|cent(er|re)|cohort|arm"
    r"|time([\W_]?(point|stamp))?|hour|day|week|month|year|session|trial|beep"
    r"|visit|wave|replicate|dose|stage|grade|rin|pmi|lib(rary)?[\W_]?size"
    r"|(run|injection)[\W_]?order|(.*[\W_])?date([\W_].*)?)([\W_]?(id|no|number|group|years?|months?|at[\W_].*))?"
)
"""What is recorded about samples beside the measurements, often as numbers."""
FEATURE_ANNOTATION = re.compile(
    r"(?i)chr(om(osome)?)?|start|end|stop|strand|pos(ition)?|((gene|transcript|exon|effective)[\W_]?)?length"
    r"|width|gc([\W_]?content)?|description|gweight|gorder|m/?z|rt|retention[\W_]?time|mass"
    rf"|.*[\W_]id|{FEATURE_HEADER.pattern.removeprefix('(?i)')}"
)
"""What is recorded about features, often as numbers."""
TOTAL = re.compile(r"(?i)((grand|row|col(umn)?)[\W_]?)?(totals?|sums?|means?|average):?")
STATISTIC = re.compile(
    rf"(?i){TOTAL.pattern.removeprefix('(?i)')}|avg|median|s\.?d\.?|st\.?d(ev)?|se|sem|var(iance)?|cv|rsd|iqr|mad"
    r"|min(imum)?|max(imum)?|base[\W_]?mean|aveexpr|logcpm|lfcse|stat|fdr|padj"
    r"|(log2?[\W_]?)?(fc|fold[\W_]?change)|(adj[\W_]?)?[pq][\W_]?val(ue)?"
)
"""No sample is called so, though a gene may be, as MAX is."""
UNASSIGNED = re.compile(
    r"__(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    r"|N_(unmapped|multimapping|noFeature|ambiguous)"
)
"""The rows in which HTSeq and STAR count the reads of no gene."""


def is_id_header(name: str) -> bool:
    return any(header.fullmatch(name) for header in (ID_HEADER, SAMPLE_HEADER, FEATURE_HEADER))
