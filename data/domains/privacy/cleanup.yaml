# Spelling fixes and expansions for privacy text (Lamba and Hsu 2021, section III-D).
# Each line maps a whole lower-case word or phrase to its replacement. References are cleaned
# too, so add only what changes neither meaning nor grammar.

replacements:
  # The paper's two examples.
  parities: parties
  info: information

  # Shortened words.
  acct: account
  accts: accounts
  approx: approximately
  govt: government
  3rd party: third party
  3rd parties: third parties
  3rd-party: third-party
  1st party: first party
  1st-party: first-party

  # Misspellings.
  accomodate: accommodate
  acess: access
  acount: account
  addres: address
  adress: address
  adresses: addresses
  advertisment: advertisement
  advertisments: advertisements
  affilate: affiliate
  affilates: affiliates
  agregate: aggregate
  agregated: aggregated
  annonymous: anonymous
  aquire: acquire
  aquisition: acquisition
  availible: available
  buisness: business
  childern: children
  colect: collect
  colected: collected
  comapny: company
  compnay: company
  confidental: confidential
  encyption: encryption
  finacial: financial
  gaurantee: guarantee
  goverment: government
  identifable: identifiable
  identifyable: identifiable
  infomation: information
  informaiton: information
  informaton: information
  inforamtion: information
  maintainance: maintenance
  neccessary: necessary
  necesary: necessary
  occured: occurred
  oppurtunity: opportunity
  persional: personal
  persmission: permission
  polcy: policy
  prefered: preferred
  preferance: preference
  preferances: preferences
  privicy: privacy
  publically: publicly
  purpse: purpose
  recieve: receive
  recieved: received
  recieves: receives
  relevent: relevant
  retension: retention
  secuirty: security
  seperate: separate
  seperately: separately
  thier: their
  thrid: third
  transfered: transferred
  untill: until
  wether: whether
