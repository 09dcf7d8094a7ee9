-- +goose Up

-- The journal of live browsers. Their writes belong to no flow and no run: each is one request that an approver released.
CREATE TABLE browser_writes (
    id          uuid PRIMARY KEY,
    browser     text NOT NULL,
    owner       text NOT NULL,
    released_by text NOT NULL,
    digest      text NOT NULL,
    state       text NOT NULL,
    body        json NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp()
);
