-- +goose Up

-- The flow file with what a model wrote for it. It is outside the digest, so the versions that are made of this one can have it too.
ALTER TABLE versions ADD written json;

-- That file's fingerprint, if the last learning wrote one: saving it as it is changes nothing that was learned.
ALTER TABLE flows ADD written_fingerprint text;
