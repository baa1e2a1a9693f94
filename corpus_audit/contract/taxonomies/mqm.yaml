# MQM's error types as WMT's rating rounds have used them, with WMT's weights (Freitag and others, 2021). Those rounds
# have no critical severity; it has MQM's usual weight here. A bar sets off other spellings of a name.
score: mqm_penalty
weights:
  neutral: 0
  minor: 1
  major: 5
  critical: 25
  Fluency/Punctuation: {minor: 0.1}
  Non-translation: 25
  Accuracy/Creative reinterpretation: 0
  Source issue: 0
categories:
  accuracy:
    - addition
    - omission | omission (translation) | omission (translation 2)
    - mistranslation
    - untranslated text | untranslated
    - source language fragment
    - creative reinterpretation
    - gender mismatch
    - hallucination | MT hallucination
    - overtranslation
    - undertranslation
    - do not translate
  fluency | linguistic conventions:
    - punctuation
    - spelling
    - grammar
    - register
    - inconsistency
    - character encoding
    - display
    - text-breaking
    - unintelligible
  terminology:
    - inappropriate for context | wrong term
    - inconsistent use | inconsistent | inconsistent use of terminology
    - inconsistent with terminology resource
  style:
    - awkward | unnatural or awkward | awkward style
    - bad sentence structure
    - archaic or obscure word choice
    - unidiomatic style
    - inconsistent style
  locale convention | locale conventions | locale:
    - address format
    - currency format
    - date format
    - measurement format
    - name format
    - number format
    - telephone format
    - time format
  audience appropriateness: [culture-specific reference]
  design and markup: [layout, markup tag, truncation]
  source error:
  source issue:
  non-translation:
  other:
