-- +goose Up

-- The versions that runs made to fit a site which had changed.
CREATE TABLE repairs (
    flow_id    bigint NOT NULL,
    digest     text NOT NULL,
    base       text NOT NULL, -- the version that was approved
    parent     text NOT NULL, -- the version that failed: the base, or a repair of it
    run_id     uuid NOT NULL REFERENCES runs,
    body       json NOT NULL, -- the case for it
    state      text NOT NULL,
    open       boolean NOT NULL DEFAULT true, -- until the base's approval ends
    announced  boolean NOT NULL DEFAULT false, -- under that approval
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    filed_at   timestamptz, -- when it last began to wait, or to be used
    decided_by text,
    decided_at timestamptz,
    reason     text NOT NULL DEFAULT '',
    PRIMARY KEY (flow_id, digest),
    FOREIGN KEY (flow_id, digest) REFERENCES versions,
    FOREIGN KEY (flow_id, base) REFERENCES versions,
    FOREIGN KEY (flow_id, parent) REFERENCES versions
);
CREATE UNIQUE INDEX one_of_each ON repairs (flow_id, state) WHERE state IN ('waiting', 'in_use');

ALTER TABLE versions ADD repaired boolean NOT NULL DEFAULT false; -- only a repair has made it

ALTER TABLE runs
    ADD repaired text, -- the repair that ran in place of its version
    ADD adopted  text, -- the repair that it took up on its way, to be filed even if its worker dies
    ADD FOREIGN KEY (flow_id, repaired) REFERENCES versions;

ALTER TABLE flows ADD failed_canary uuid;

ALTER TABLE schedules ADD kind text NOT NULL DEFAULT 'replay';
