name: unpaid-invoices
description: Reads every page of the list of unpaid invoices.
url: http://127.0.0.1:8081/
login:
  url: /login
  steps:
    - type {{secret.portal_user}} into "Username"
    - type {{secret.portal_password}} into "Password"
    - click "Sign in"
  check: Sign out
steps:
  - click "Invoices"
extract:
  unpaid:
    table: Unpaid invoices
    columns:
      reference: {header: Reference}
      vendor: {header: Vendor}
      entered: {header: Entered, type: date}
      total: {header: Total, type: money}
    next: Next
schedules:
  - {name: weekdays, cron: "0 6 * * 1-5", timezone: Europe/Berlin}
