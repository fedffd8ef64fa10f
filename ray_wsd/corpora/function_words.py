"""Auxiliaries, determiners, pronouns, conjunctions and prepositions."""

import re

_FUNCTION_WORD = re.compile(
    r"be|am|is|are|was|were|been|being|have|has|had|having|do|does|did|get|gets|got|getting|going"
    r"|'\w+|ai|can|could|will|would|shall|should|may|might|must|ought|let"
    r"|a|an|the|this|that|these|those|which|what|who|whom|whose|whatever|such|each|both|either"
    r"|neither|all|any|some|no|none|other|others|another|one|ones|there|it|its|he|him|his|she|her"
    r"|they|them|their|we|us|our|you|your|i|me|my|(some|any|every|no)(one|body|thing)|\w+sel(f|ves)"
    r"|and|or|but|nor|so|if|than|then|as|because|while|when|where|how|why|whether|though|although"
    r"|of|to|in|on|at|by|for|from|with|without|within|into|onto|upon|up|down|out|off|over|under"
    r"|about|around|through|across|along|against|among|between|before|after|since|until|like"
    r"|toward|towards|behind|beyond|above|below|during|per",
    re.IGNORECASE,
)


def is_function_word(word: str) -> bool:
    return _FUNCTION_WORD.fullmatch(word) is not None
