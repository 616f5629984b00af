"""The sequence engine: linear-chain CRFs, MEMMs and HMMs over hashed features.

It knows nothing of medicine. A client gives `features.Features` its templates and an object with
the `features.Attributes` protocol, trains chains with `learning.Learner`, and asks a
`model.SequenceModel` for the best tags, the marginals of tokens, or the probabilities of spans.
"""
