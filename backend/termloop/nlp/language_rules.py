"""Per-language word lists and suffix rules that supplement spaCy's tokenizer and stop words.

A language without rules still works: its stop words of up to three characters are the linking words, and simplemma's
lemmas group its inflected forms.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class LanguageRules:
    """The rules of one language. The `_cues` fields are comma-separated; the other strings are space-separated."""

    linking_words: str = ""
    """Stop words that are allowed inside a term: "angle *of* attack"."""
    articles: str = ""
    """Articles and other determiners. They are allowed inside a term only after a linking word."""
    content_words: str = ""
    """Words that spaCy lists as stop words although they occur in terms: "*side* effect"."""
    suffix_rules: str = ""
    """`inflected>base` suffix replacements for number and agreement, in the order in which they are tried."""
    is_head_initial: bool = False
    """Whether a noun precedes its adjectives."""
    copula_cues: str = ""
    """Phrases that follow a subject that the sentence describes: "X *is a* ..."."""
    definition_cues: str = ""
    """Phrases that follow a subject that the sentence defines: "X *refers to* ..."."""
    naming_cues: str = ""
    """Phrases that precede the name of what the sentence has described: "... *is called* X"."""


LANGUAGE_RULES = {
    "en": LanguageRules(
        linking_words="of in for to with on by per and against between at 's",
        articles="the a an this these its their our",
        content_words="back bottom front side top empty full whole name part call amount move first second third "
        "last next down up off out over one two three four five six ten ca re serious former due show",
        copula_cues="is a,is an,is the,are a,are the",
        definition_cues="is defined,are defined,was defined,refers to,refer to,means,denotes,shall mean",
        naming_cues="is called,are called,known as,termed,referred to as,we define",
        suffix_rules="ies>y ses>sis ves>f ves>fe ices>ex ices>ix s> es> ae>a a>um a>on i>us ora>us men>man "
        "ice>ouse eet>oot eeth>ooth ren>",
    ),
    "fr": LanguageRules(
        linking_words="de d' du des à au aux en par pour sur sans contre avec et",
        articles="le la l' les un une ce cette ces son sa ses leur leurs",
        content_words="effet retour bas personne tiers premier première deuxième troisième direct directe ouvert "
        "ouverte spécifique spécifiques relative antérieur antérieure antérieures préalable reste hors na "
        "avoir or restant",
        copula_cues="est un,est une,est le,est la,est l',est l’,sont des",
        definition_cues="est défini,est définie,se définit,désigne,signifie,consiste",
        naming_cues="appelé,appelée,appelés,appelées,on appelle,entend par",
        suffix_rules="aux>al aux>ail s> x> ives>if ive>if euses>eux euse>eux elles>el elle>el ennes>en enne>en "
        "ères>er ère>er ques>c que>c es> e>",
        is_head_initial=True,
    ),
    "nl": LanguageRules(
        linking_words="van voor in op met tegen ter ten der aan tot en",
        articles="de het een deze dit die hun",
        content_words="eerste eigen weg vrij gegeven gelijk",
        copula_cues="is een,is de,is het",
        definition_cues="wordt gedefinieerd,betekent,verwijst naar,houdt in",
        naming_cues="spreekt men van,spreken we van,ook wel,bekend als",
        suffix_rules="s> heden>heid ffen>f en> n> ën> eren> ven>f zen>s ken> len> men> nen> pen> ren> sen> "
        "ten> gen> aten>aat oten>oot uren>uur alen>aal emen>eem omen>oom ren>r ci>cus a>um ele>eel ale>aal ieve>ief e>",
    ),
    "de": LanguageRules(
        linking_words="der des von für mit im in zur zum auf am und",
        articles="die das den dem ein eine einer eines einem einen",
        content_words="recht zeit teil weg jahr jahre tag ende mittel gut grund erste ersten zweite offen",
        copula_cues="ist ein,ist eine,ist der,ist die,ist das",
        definition_cues="bezeichnet,bedeutet,ist definiert,wird definiert",
        naming_cues="nennt man,bekannt als,spricht man von",
        suffix_rules="nen> en> n> s> es> er> em> e> en>um en>a en>us",
    ),
    "es": LanguageRules(
        linking_words="de del a al en por para con sin contra y",
        articles="el la los las un una este esta su sus",
        content_words="estado poder sistema valor tiempo trabajo uso parte medio modo total general verdad acuerdo",
        copula_cues="es un,es una,es el,es la",
        definition_cues="se define,significa,se refiere a,designa,consiste en",
        naming_cues="se denomina,se llama,denominado,denominada,conocido como,conocida como,entiende por",
        suffix_rules="ces>z iones>ión s> es> as>o a>o",
        is_head_initial=True,
    ),
    "it": LanguageRules(
        linking_words="di d' del della dello dei degli delle dell' a al alla da in per con su e",
        articles="il lo la l' i gli le un una uno",
        content_words="stato tempo lavoro governo consiglio parte caso valore forza mezzo generale",
        copula_cues="è un,è una,è il,è la",
        definition_cues="si definisce,significa,indica",
        naming_cues="si chiama,chiamato,chiamata,noto come",
        suffix_rules="che>ca chi>co ghe>ga ghi>go i>o i>e i>io e>a e>o a>o",
        is_head_initial=True,
    ),
    "pt": LanguageRules(
        linking_words="de do da dos das em no na por para com sem e",
        articles="o a os as um uma",
        content_words="estado sistema valor tempo poder parte meio forma área nível ponto grupo",
        copula_cues="é um,é uma,é o,é a",
        definition_cues="significa,designa,é definido,é definida",
        naming_cues="chamado,chamada,conhecido como",
        suffix_rules="ões>ão ães>ão ais>al eis>el ns>m s> es> as>o a>o",
        is_head_initial=True,
    ),
}


def get_language_rules(lang: str) -> LanguageRules:
    """Return the rules for the language code `lang`, or empty rules if it has none."""
    return LANGUAGE_RULES.get(lang, LanguageRules())
