"""Frequent itemsets and association rules of the train passages, and the itemset for C3."""
