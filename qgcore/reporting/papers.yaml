# Published figures by run, and each paper's claims as [should score higher, should score lower].
# A row without a run here is shown as published only. Scores: BLEU-1 to 4, METEOR, ROUGE-L.
squad:
  paper: Cao et al. (2020), Tables II and IV
  rows:
    - {name: Learn2Ask, run: squad-learn2ask, scores: [43.09, 25.96, 17.50, 12.28, 16.62, 39.75]}
    - {name: NQG++, run: squad-nqgpp, scores: [null, null, null, 13.27, null, null]}
    - {name: s2sa-at-mp-gsa, run: null, scores: [44.51, 29.07, 21.06, 15.82, 19.67, 44.24]}
    - {name: ASs2s, run: null, scores: [null, null, null, 16.17, null, null]}
    - {name: CGC-QG, run: null, scores: [46.58, 30.90, 22.82, 17.55, 21.24, 44.53]}
    - {name: CQG1, run: squad-cqg1, scores: [52.90, 36.13, 26.79, 20.56, 24.85, 49.56]}
    - {name: CQG2, run: squad-cqg2, scores: [54.88, 38.50, 29.00, 22.48, 26.09, 52.28]}
    - {name: CQG1+L, run: squad-cqg1-l, scores: [52.96, 36.34, 27.04, 20.75, 24.85, 49.98]}
    - {name: CQG2+L, run: squad-cqg2-l, scores: [54.97, 38.80, 29.42, 22.97, 26.30, 52.60]}
    - {name: CQG-I, run: squad-cqg-no-aux, scores: [null, null, null, 13.83, 18.78, 41.98]}
    - {name: CQG-A, run: squad-cqg-no-answer, scores: [null, null, null, 21.08, 24.92, 50.41]}
  claims:
    Auxiliary words help: [squad-cqg2-l, squad-cqg-no-aux]
    The answer helps: [squad-cqg2-l, squad-cqg-no-answer]
    Strategy 2 beats 1: [squad-cqg2, squad-cqg1]
    Strategy 2 beats 1, with features: [squad-cqg2-l, squad-cqg1-l]
    Linguistic features help strategy 1: [squad-cqg1-l, squad-cqg1]
    Linguistic features help strategy 2: [squad-cqg2-l, squad-cqg2]

policyqa:
  paper: Lamba and Hsu (2021), Table II, on a shuffled split
  rows:
    - {name: NQG, run: policyqa-nqg, scores: [32.66, 18.27, 12.73, 9.94, 15.54, 30.63]}
    - {name: Seq2Seq, run: policyqa-gru, scores: [27.22, 15.52, 8.63, 5.12, 14.23, 30.16]}
    - {name: Seq2Seq+NER, run: policyqa-gru-ner, scores: [24.66, 14.33, 8.96, 5.80, 14.93, 33.07]}
    - {name: Seq2Seq+NER+C1, run: policyqa-gru-ner-c1, scores: [28.41, 16.38, 9.67, 7.04, 16.22, 35.85]}
    - {name: Seq2Seq+NER+C2, run: policyqa-gru-ner-c2, scores: [31.08, 18.67, 11.68, 8.53, 17.79, 35.18]}
    - {name: Seq2Seq+NER+C1+C2, run: policyqa-gru-ner-c1-c2, scores: [31.11, 18.66, 11.63, 8.49, 17.80, 35.13]}
    - {name: Seq2Seq+Attn, run: policyqa-attn, scores: [28.09, 16.00, 9.86, 6.30, 14.96, 31.84]}
    - &attn-ner {name: Seq2Seq+Attn+NER, run: policyqa-attn-ner, scores: [28.68, 16.24, 9.95, 6.87, 15.81, 31.51]}
    - {name: Seq2Seq+Attn+NER+C1, run: policyqa-attn-ner-c1, scores: [31.11, 18.66, 11.62, 8.48, 17.80, 35.15]}
    - {name: Seq2Seq+Attn+NER+C2, run: policyqa-attn-ner-c2, scores: [28.40, 16.38, 9.67, 7.04, 16.22, 35.85]}
    - {name: Seq2Seq+Attn+NER+C3, run: policyqa-attn-ner-c3, scores: [31.12, 18.66, 11.62, 8.48, 17.80, 35.15]}
    - &attn-ner-all {name: Seq2Seq+Attn+NER+All, run: policyqa-attn-ner-all, scores: [31.10, 18.66, 11.63, 8.49, 17.80, 35.12]}
    - {name: T5-small, run: policyqa-t5, scores: [31.32, 17.14, 11.51, 8.53, 18.29, 31.02]}
    - {name: T5-small+NER, run: policyqa-t5-ner, scores: [32.98, 18.22, 11.89, 8.49, 18.74, 32.16]}
    - {name: T5-small+NER+C1, run: policyqa-t5-ner-c1, scores: [29.02, 14.88, 9.26, 6.48, 18.23, 28.38]}
    - {name: T5-small+NER+C2, run: policyqa-t5-ner-c2, scores: [29.18, 14.43, 9.01, 6.42, 17.40, 27.96]}
    - {name: T5-small+NER+All, run: policyqa-t5-ner-all, scores: [31.99, 18.10, 11.92, 8.42, 18.56, 32.85]}
  claims:
    Entity tags help Seq2Seq: [policyqa-gru-ner, policyqa-gru]
    C1 helps Seq2Seq: [policyqa-gru-ner-c1, policyqa-gru-ner]
    C2 helps Seq2Seq: [policyqa-gru-ner-c2, policyqa-gru-ner]
    C1 and C2 help Seq2Seq: [policyqa-gru-ner-c1-c2, policyqa-gru-ner]
    Entity tags help attention: [policyqa-attn-ner, policyqa-attn]
    C1 helps attention: [policyqa-attn-ner-c1, policyqa-attn-ner]
    C2 helps attention: [policyqa-attn-ner-c2, policyqa-attn-ner]
    C3 helps attention: [policyqa-attn-ner-c3, policyqa-attn-ner]
    All three help attention: [policyqa-attn-ner-all, policyqa-attn-ner]
    # The paper's T5 rows lose BLEU-4 with each constraint, and it claims no gain from one alone.
    C1 helps T5: [policyqa-t5-ner-c1, policyqa-t5-ner]
    C2 helps T5: [policyqa-t5-ner-c2, policyqa-t5-ner]
    All three help T5: [policyqa-t5-ner-all, policyqa-t5-ner]

policyqa-shuffled:
  paper: Lamba and Hsu (2021), Table II
  rows:
    - {<<: *attn-ner, run: policyqa-shuffled-attn-ner}
    - {<<: *attn-ner-all, run: policyqa-shuffled-attn-ner-all}
  claims:
    All three help attention: [policyqa-shuffled-attn-ner-all, policyqa-shuffled-attn-ner]
