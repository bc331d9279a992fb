# General text is left as it is. To fix spellings, map whole lower-case words or phrases to their
# replacements, as in ../privacy/cleanup.yaml.

replacements: {}
