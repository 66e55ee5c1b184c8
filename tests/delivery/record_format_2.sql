-- A record in format 2. Every later release must open it, so do not edit it.
PRAGMA application_id = 1380410734;
PRAGMA user_version = 2;
CREATE TABLE delivery (
    report TEXT NOT NULL,
    period TEXT NOT NULL,
    recipient TEXT NOT NULL COLLATE NOCASE,
    state TEXT NOT NULL CHECK (state IN ('sent', 'failed', 'unknown')),
    detail TEXT NOT NULL,
    retry TEXT NOT NULL CHECK (retry IN ('soon', 'next_run', 'never')),
    message_id TEXT NOT NULL,
    updated TEXT NOT NULL,
    PRIMARY KEY (report, period, recipient)
);
CREATE TABLE policy (
    report TEXT NOT NULL,
    first_seen TEXT NOT NULL,
    last_seen TEXT NOT NULL,
    policy TEXT NOT NULL,
    model TEXT,
    result TEXT NOT NULL,
    PRIMARY KEY (report, first_seen)
);
CREATE TABLE summary (
    report TEXT NOT NULL,
    period TEXT NOT NULL,
    as_of TEXT NOT NULL,
    matured TEXT,
    proposal TEXT CHECK (proposal IN ('more', 'fewer')),
    PRIMARY KEY (report, period)
);
CREATE TABLE reference (
    report TEXT NOT NULL,
    period TEXT NOT NULL,
    against TEXT NOT NULL,
    PRIMARY KEY (report, period)
);
INSERT INTO delivery VALUES
    ('claims', '2026-W51', 'a@example.com', 'sent', '250 Queued', 'never', '<1@example.com>', '2026-12-21T07:00:00+00:00'),
    ('claims', '2026-W51', 'b@example.com', 'sent', '250 Queued', 'never', '<1@example.com>', '2026-12-21T07:00:00+00:00');
INSERT INTO policy VALUES
    ('claims', '2026-11-16', '2026-12-13', '{"column": "p", "direction": "high", "rule": "threshold", "threshold": 0.5}', NULL, '{"auc": null, "gates": {}, "kind": null, "source": null}'),
    ('claims', '2026-12-14', '2026-12-21', '{"column": "p", "direction": "high", "rule": "threshold", "threshold": 0.3}', NULL, '{"auc": null, "gates": {}, "kind": null, "source": null}');
INSERT INTO summary VALUES
    ('claims', '2026-W50', '2026-12-14', '2026-W50', NULL),
    ('claims', '2026-W51', '2026-12-21', '2026-W51', 'more');
INSERT INTO reference VALUES
    ('claims', '2026-W50', 'flag_none'),
    ('claims', '2026-W51', 'flag_all');
