"""Models that choose among the train questions: two baselines and a classifier."""
