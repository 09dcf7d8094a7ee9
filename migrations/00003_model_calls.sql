-- +goose Up

-- Each request to a model's provider. Like the journal it has no foreign key to runs: what was spent stays spent.
CREATE TABLE model_calls (
    id            uuid PRIMARY KEY,
    run_id        uuid NOT NULL,
    at            timestamptz NOT NULL,
    model         text NOT NULL,
    purpose       text NOT NULL, -- those for 'audit' are about the run, and not its own
    failure       text NOT NULL,
    milliseconds  bigint NOT NULL,
    input_tokens  bigint NOT NULL,
    cached_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    cost          numeric -- in US dollars; null if the price is unknown
);
CREATE INDEX ON model_calls (run_id);

-- The calls, counted as they are stored, so that neither the day's budget nor the metrics need scan them.
CREATE TABLE model_days (
    day           date NOT NULL, -- in UTC
    model         text NOT NULL,
    purpose       text NOT NULL,
    failed        boolean NOT NULL,
    calls         bigint NOT NULL,
    unpriced      bigint NOT NULL,
    input_tokens  bigint NOT NULL,
    cached_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    cost          numeric NOT NULL, -- of the calls that had a price
    PRIMARY KEY (day, model, purpose, failed)
);

-- A model's look at a finished run's data. The table is also the queue of these.
CREATE TABLE run_audits (
    run_id      uuid PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    flow_id     bigint NOT NULL REFERENCES flows,
    version     text NOT NULL, -- the one that read the data, which may be a repair
    grounds     text[] NOT NULL,
    asked_by    text, -- null unless a person asked
    status      text NOT NULL DEFAULT 'queued',
    reason      text NOT NULL DEFAULT '',
    error       json,
    cleared_by  text,
    created_at  timestamptz NOT NULL DEFAULT now(),
    finished_at timestamptz,
    -- Each worker that takes it raises the fence, which shuts out any that had it before.
    fence       integer NOT NULL DEFAULT 0,
    attempts    integer NOT NULL DEFAULT 0,
    lease_until timestamptz
);
CREATE INDEX ON run_audits (created_at) WHERE finished_at IS NULL;
CREATE INDEX ON run_audits (flow_id, created_at);
CREATE INDEX ON run_audits (flow_id, version) WHERE asked_by IS NULL;
CREATE INDEX ON run_audits (run_id) WHERE status = 'flagged';
