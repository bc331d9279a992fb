# Privacy entities, model-written for this project from general knowledge, not from a data set.
# Each label lists lower-case phrases. They match whole words in any case, and the longest wins.
# Nothing is inflected for you: list plural and hyphenated forms. Keep out bare generic words
# ("information", "user"), which would give every question an entity.
# For another domain, copy this folder and replace the labels and phrases.

# true adds the entities that spaCy's own recogniser finds.
statistical: false

patterns:
  PERSONAL_DATA: [
    personal information, personal data, personal details, personally identifiable information,
    personally-identifiable information, personally identifying information, pii,
    contact information, contact details, email address, email addresses, e-mail address,
    e-mail addresses, postal address, mailing address, home address, shipping address, phone number,
    phone numbers, telephone number, telephone numbers, full name, first name, last name, username,
    user name, date of birth, gender, zip code, postal code, demographic information,
    demographic data, social security number, passport number, account information,
    profile information, registration information, address book, contact list, photo, photos,
    survey data, survey responses, social media data, social media information,
  ]
  SENSITIVE_DATA: [
    sensitive information, sensitive data, financial information, financial data,
    payment information, payment details, billing information, billing address, credit card,
    credit cards, credit card number, debit card, bank account, credit score, health information,
    health data, medical information, medical records, biometric data, genetic data, ethnic origin,
    religious beliefs, political opinions, sexual orientation, location, location data,
    location information, precise location, geolocation, geo-location, gps,
  ]
  USAGE_DATA: [
    ip address, ip addresses, internet protocol address, mac address, device identifier,
    device identifiers, device id, device ids, unique identifier, unique identifiers,
    advertising identifier, device information, computer information, browser type,
    operating system, log data, log file, log files, server logs, usage data, usage information,
    online activity, online activities, browsing history, browsing behavior, search history,
    search queries, purchase history, clickstream, click-stream, page views, crash reports,
    metadata, aggregate information, aggregated information, aggregate data, aggregated data,
    anonymous information, anonymous data, non-personal information,
    non-personally identifiable information,
  ]
  PARTY: [
    third party, third parties, third-party, third-parties, first party, first-party,
    service provider, service providers, partner, partners, business partner, business partners,
    affiliate, affiliates, subsidiary, subsidiaries, parent company, advertiser, advertisers,
    ad network, ad networks, advertising networks, vendor, vendors, contractor, contractors,
    supplier, suppliers, sponsor, sponsors, payment processor, payment processors, data broker,
    data brokers, data controller, data processor, subprocessors, sub-processors, social network,
    social networks, social media, law enforcement, government agencies, public authorities,
    credit bureaus, data protection officer, privacy officer,
  ]
  PURPOSE: [
    advertising, advertisement, advertisements, ads, targeted advertising, behavioral advertising,
    behavioural advertising, interest-based advertising, interest based advertising, marketing,
    direct marketing, promotions, promotional emails, special offers, newsletter, newsletters,
    analytics, research, market research, statistical analysis, personalization, personalisation,
    customization, customisation, personalized content, profiling, automated decision-making,
    fraud prevention, fraud detection, customer service, customer support, technical support,
    order fulfillment, payment processing, product development, identity verification, survey,
    surveys, contest, contests, sweepstakes, merger, mergers, acquisition, acquisitions, bankruptcy,
    sale of assets, business transfer,
  ]
  TRACKING: [
    cookie, cookies, session cookie, session cookies, persistent cookie, persistent cookies,
    flash cookie, flash cookies, third-party cookies, third party cookies, first-party cookies,
    web beacon, web beacons, beacon, beacons, pixel, pixels, pixel tag, pixel tags, tracking pixel,
    tracking pixels, clear gif, clear gifs, web bug, web bugs, local storage, local shared objects,
    fingerprinting, device fingerprinting, tracking, tracker, trackers, tracking technology,
    tracking technologies, cross-device tracking, session replay, sdk, sdks, plug-in, plug-ins,
    plugin, plugins, widget, widgets, google analytics,
  ]
  CONTROL: [
    opt out, opt-out, opt-outs, opting out, opt in, opt-in, opting in, consent, explicit consent,
    withdraw consent, unsubscribe, do not track, do-not-track, dnt, global privacy control,
    privacy settings, privacy controls, privacy choices, privacy preferences, privacy rights,
    browser settings, account settings, device settings, cookie settings, cookie preferences,
    email preferences, communication preferences, right of access, right to access, right to object,
    right to be forgotten, access request, access requests, deletion request, deletion requests,
    data portability, rectification, account deletion, account closure, deactivation, ad blocker,
  ]
  SECURITY: [
    security, data security, security measure, security measures, security practices,
    security audit, security audits, safeguard, safeguards, encryption, encrypted,
    end-to-end encryption, ssl, tls, https, secure socket layer, secure sockets layer,
    transport layer security, firewall, firewalls, secure server, secure servers, password,
    passwords, authentication, two-factor authentication, multi-factor authentication,
    access control, access controls, unauthorized access, unauthorised access, data breach,
    data breaches, security breach, identity theft, phishing, confidentiality, anonymization,
    pseudonymization, de-identification,
  ]
  RETENTION: [
    retention, data retention, retention period, retention periods, retention policy,
    retention schedule, storage period, data storage, deletion, data deletion, erasure,
    secure disposal, backup, backups, back-up, back-ups, backup copies, archive, archives,
    archived copies, record keeping, record-keeping, legal hold,
  ]
  AUDIENCE: [
    child, children, minor, minors, teen, teens, teenager, teenagers, parent, parents, guardian,
    guardians, legal guardian, student, students, job applicants, california resident,
    california residents, californians, eu residents, eu citizens, european residents, europeans,
    international users, international visitors, data subject, data subjects,
  ]
  LAW: [
    gdpr, general data protection regulation, ccpa, california consumer privacy act, cpra, caloppa,
    shine the light, coppa, children's online privacy protection act, hipaa, ferpa, pipeda,
    can-spam, safe harbor, safe harbour, privacy shield, data privacy framework,
    standard contractual clauses, federal trade commission, ftc, supervisory authority, subpoena,
    subpoenas, court order, court orders, search warrant, legal process, legal obligation,
    legal obligations, legal requirement, legal requirements, applicable law, applicable laws,
    legitimate interest, legitimate interests,
  ]
  POLICY: [
    privacy policy, privacy policies, privacy notice, privacy statement, privacy practices,
    cookie policy, terms of service, terms of use, terms and conditions, policy change,
    policy changes, policy update, policy updates, material change, material changes,
    effective date,
  ]
