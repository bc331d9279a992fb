# Entities for general text: those that spaCy's own recogniser finds.
# To add your own, map a label to lower-case phrases, as in ../privacy/entities.yaml.

statistical: true

patterns: {}
