"""Words that say nothing about a subject, folded, by language."""

_LISTS = {
    "en": """a about also am an and any are as at be been being but by can could did do does doing for
        from had has have having he her hers him his how i if in into is it its me my of on onto or
        our s she should so such t than that the their theirs them then there these they this those
        to was we were what when where whether which while who whom whose why with would you your""",
    "de": """aber als am an auch auf aus bei das dass dem den der des die dies diese dieser durch ein
        eine einem einen einer eines er es fur hat hatte haben ich ihr ihre im in ist mit nach oder
        sein seine sich sie sind uber um und vom von wann war waren warum was welche welcher welches
        wem wen wer werden wie wird wo wurde wurden zu zum zur""",
    "it": """a ad agli ai al all alla alle anche che chi ci come con cosa cui d da dal dall dalla degli
        dei del dell della delle di dove e ed era fu gli ha hanno i il in l la le lo ma nei nel nell
        nella o per perche qual quale quali quando si sono su sua sul sulla suo tra un una uno""",
    "fr": """a au aux avec c ce ces cette comment d dans de des du elle en est et etait ete il ils l la
        le les leur ou par pour pourquoi qu quand que quel quelle qui quoi s sa se ses son sont sur
        un une""",
    "es": """a al como con cual cuando de del donde el ella en era es esta este fue ha la las lo los o
        para por que quien se son su sus un una y""",
    "he": "או איזה איך איפה אל את גם הוא היא היה הם זה זו כי למה מה מהו מהי מי מתי עם על של",
}


def word_set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


FILLER_WORDS = {language: word_set(listed) for language, listed in _LISTS.items()}
