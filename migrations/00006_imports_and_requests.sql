-- +goose Up

-- A version that came in a bundle, or was made of one that did, has no run that learned it here.
ALTER TABLE versions ALTER run_id DROP NOT NULL;

-- The redacted record of a run's requests, as gzipped JSON.
CREATE TABLE run_traffic (
    run_id  uuid PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    content bytea NOT NULL
);
