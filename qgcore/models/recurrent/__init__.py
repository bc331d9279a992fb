"""Recurrent encoder-decoders: CQG and its ablations, Seq2Seq and NQG."""
