"""What the service accepts. docs/api.md states the same figures."""

from recommender.units import MB

MAX_JSON_BYTES = 8 * MB
MAX_UPLOAD_BYTES = 1024 * MB
MAX_FORM_FIELD_BYTES = MB
MAX_BUDGET_SECONDS = 300
# What a job may take besides its budget: to start, and to read its table or draw the report.
MAX_JOB_SECONDS = 300

# Requests that wait for a subprocess, at one time. Each holds a thread of the server.
AT_ONCE = {"probes": 2, "column listings": 2, "requests for the report": 4}
