-- +goose Up

-- Documents are json, not jsonb, which would reorder a table's columns and
-- cannot hold every character that a site can show.

CREATE TABLE flows (
    id                  bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name                text NOT NULL UNIQUE,
    description         text NOT NULL,
    source              text NOT NULL,
    fingerprint         text NOT NULL,
    learned_fingerprint text,
    current_version     text,
    pending_version     text,
    archived_at         timestamptz,
    created_at          timestamptz NOT NULL DEFAULT now(),
    -- These follow from the event logs of the flow's replays.
    last_run_id         uuid,
    last_error          json,
    last_success_at     timestamptz
);

CREATE TABLE versions (
    flow_id     bigint NOT NULL REFERENCES flows,
    digest      text NOT NULL,
    body        bytea NOT NULL,
    run_id      uuid NOT NULL,
    learned_at  timestamptz NOT NULL DEFAULT now(),
    approved_by text,
    approved_at timestamptz,
    PRIMARY KEY (flow_id, digest),
    CONSTRAINT named_by_digest CHECK (digest = encode(sha256(body), 'hex'))
);

ALTER TABLE flows
    ADD FOREIGN KEY (id, current_version) REFERENCES versions,
    ADD FOREIGN KEY (id, pending_version) REFERENCES versions;

CREATE TABLE schedules (
    flow_id  bigint NOT NULL REFERENCES flows,
    name     text NOT NULL,
    cron     text NOT NULL,
    timezone text NOT NULL,
    params   json NOT NULL,
    due_at   timestamptz NOT NULL,
    PRIMARY KEY (flow_id, name)
);
CREATE INDEX ON schedules (due_at);

CREATE TABLE runs (
    id              uuid PRIMARY KEY, -- version 7, so ordered by creation
    flow_id         bigint NOT NULL REFERENCES flows,
    kind            text NOT NULL,
    version         text,
    source          text, -- of a learn run: the flow file as it was when admitted
    params          json NOT NULL,
    operation       text NOT NULL,
    schedule        text,
    started_by      text NOT NULL,
    idempotency_key text,
    request_hash    text,
    created_at      timestamptz NOT NULL DEFAULT now(),
    -- These change only together with an entry in the event log.
    status          text NOT NULL,
    data            json,
    error           json,
    warnings        text[] NOT NULL DEFAULT '{}',
    started_at      timestamptz,
    finished_at     timestamptz,
    events          integer NOT NULL DEFAULT 0,
    -- The queue's job, and the lease of the worker that has the run. Each claim
    -- raises the fence, which shuts out any worker that held an earlier one.
    job_id          bigint,
    fence           integer NOT NULL DEFAULT 0,
    lease_until     timestamptz,
    FOREIGN KEY (flow_id, version) REFERENCES versions
);
CREATE INDEX ON runs (flow_id, id);
CREATE INDEX ON runs (flow_id, created_at) WHERE finished_at IS NULL;
CREATE UNIQUE INDEX ON runs (flow_id, idempotency_key) WHERE idempotency_key IS NOT NULL;

CREATE TABLE events (
    run_id uuid NOT NULL REFERENCES runs ON DELETE CASCADE,
    seq    integer NOT NULL,
    body   json NOT NULL,
    PRIMARY KEY (run_id, seq)
);

CREATE TABLE blobs (
    id         uuid PRIMARY KEY,
    run_id     uuid NOT NULL REFERENCES runs ON DELETE CASCADE,
    media_type text NOT NULL,
    content    bytea NOT NULL
);
CREATE INDEX ON blobs (run_id);

-- Finished runs, counted as they finish, so that metrics need not scan runs.
CREATE TABLE run_counts (
    flow_id bigint NOT NULL REFERENCES flows,
    kind    text NOT NULL,
    status  text NOT NULL,
    count   bigint NOT NULL,
    PRIMARY KEY (flow_id, kind, status)
);

-- The journal. It has no foreign key to runs, since it must outlive them.
CREATE TABLE writes (
    id         uuid PRIMARY KEY,
    flow_id    bigint NOT NULL REFERENCES flows,
    run_id     uuid NOT NULL,
    operation  text NOT NULL,
    step       integer NOT NULL,
    occurrence integer NOT NULL,
    state      text NOT NULL,
    body       json NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE UNIQUE INDEX released_once ON writes (flow_id, operation, step, occurrence) WHERE state NOT IN ('held', 'blocked');
CREATE INDEX ON writes (run_id);
CREATE INDEX ON writes (flow_id) WHERE state = 'unknown';

CREATE TABLE secrets (
    name       text PRIMARY KEY,
    sealed     bytea NOT NULL,
    origins    text[] NOT NULL,
    flows      text[] NOT NULL,
    updated_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE users (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name          text NOT NULL UNIQUE,
    password_hash text NOT NULL,
    created_at    timestamptz NOT NULL DEFAULT now()
);

-- Sessions, invitations and tokens are stored as the SHA-256 of their secret.
CREATE TABLE sessions (
    hash       bytea PRIMARY KEY,
    user_id    bigint NOT NULL REFERENCES users ON DELETE CASCADE,
    expires_at timestamptz NOT NULL
);

CREATE TABLE invitations (
    hash       bytea PRIMARY KEY,
    first_user boolean NOT NULL, -- void once any user exists
    expires_at timestamptz NOT NULL,
    resets     text REFERENCES users (name) ON DELETE CASCADE -- else it is for a new account
);

CREATE TABLE tokens (
    name       text PRIMARY KEY,
    hash       bytea NOT NULL UNIQUE,
    created_by text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE audit_log (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at      timestamptz NOT NULL DEFAULT now(),
    actor   text NOT NULL,
    action  text NOT NULL,
    subject text NOT NULL,
    detail  text NOT NULL
);
