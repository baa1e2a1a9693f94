# The error types of LQM (Magdy and others, "Linguistically Motivated Multidimensional Quality Metrics for Machine
# Translation"): six levels and 41 leaves. A bar sets off other spellings of a name.
score: lqm_score
weights: {minor: 1, major: 5, critical: 25}
categories:
  sociolinguistics | sociolinguistic:
    code and register selection | language register:
      - standardization interference | standardization | vertical mismatch | standardization interference (vertical mismatch)
      - wrong dialect | horizontal mismatch | wrong dialect (horizontal mismatch)
      - register mismatch | register mismatch (tone/formality)
  pragmatics | pragmatic:
    use, context and cultural appropriateness:
      - speech acts | speech acts mismatch | illocutionary force | speech acts/illocutionary force
      - code switching
      - idioms and proverbs | MWEs/proverbs | MWEs, proverbs & metaphors | multi-word expressions
      - discourse marker mismatch
      - forms of address | vocatives/honorifics/titles | forms of address (vocatives/honorifics/titles)
  semantics | semantic:
    lexical semantics:
      - named entity
      - wrong term
      - overtranslation | overtranslated
      - undertranslation | undertranslated
      - transliteration
      - unidiomatic style | unnatural style | unnatural/unidiomatic style | unidiomatic/unnatural style
      - awkward style
      - unintelligible
      - measurement units
      - "coverage | coverage: unknown term/dialect"
      - "polysemy failure | disambiguation: polysemy failure"
      - "cross-variety interference | disambiguation: cross-variety interference"
    propositional semantics: [addition, omission, untranslated, hallucination]
    discourse semantics:
      - inconsistent use of terminology
      - inconsistent with terminology resource
      - pronouns
      - inconsistent style
  morphosyntax | morphosyntactic:
    grammar | grammar (wrong number, gender, verb tense):
      - verbal features | verbal feature
      - nominal features | nominal feature
    constituent order: [address format, date format]
  orthography | orthographic | orthography/writing conventions | writing conventions:
    spelling: [typo | slip | typo/slip | typos/slips]
    inconsistent spelling:
    unconventional spelling:
    surface mechanics: [number format, currency format | currency, time format, telephone format | telephone]
    punctuation:
  graphetics | graphetic:
    character encoding:
