//! The names and meanings of a node's metrics. `docs/operating.md` lists them for users.

macro_rules! measures {
    ($($describe:ident $constant:ident = $name:literal: $meaning:literal;)*) => {
        $(#[doc = $meaning] pub(super) const $constant: &str = $name;)*

        /// Tells the recorder what each metric means.
        pub(super) fn describe() {
            $(metrics::$describe!($name, $meaning);)*
        }
    };
}

measures! {
    describe_histogram TICK = "xmldef_tick_seconds":
        "All that the node did from the end of one tick to the end of the next.";
    describe_counter OVERRUNS = "xmldef_tick_overruns_total":
        "Ticks that took longer than their period.";
    describe_gauge PAUSED = "xmldef_paused":
        "1 while the game waits for its database, or for its cluster's broker.";
    describe_counter RULE_RUNS = "xmldef_rule_runs_total":
        "How often a rule has run.";
    describe_counter RULE_TIME = "xmldef_rule_microseconds_total":
        "How long a rule has run.";

    describe_histogram CHECKPOINT_TAKE = "xmldef_checkpoint_take_seconds":
        "The time that a checkpoint took from its tick.";
    describe_histogram CHECKPOINT_WRITE = "xmldef_checkpoint_write_seconds":
        "From when a checkpoint was taken until it was durable.";
    describe_gauge CHECKPOINT_LAG = "xmldef_checkpoint_lag_seconds":
        "How much play a crash would lose now.";
    describe_counter CHECKPOINT_ROWS = "xmldef_checkpoint_rows_total":
        "Rows that checkpoints have created, changed or deleted.";

    describe_gauge ENTITIES = "xmldef_entities":
        "Live entities.";
    describe_gauge HELD_ROWS = "xmldef_held_rows":
        "Stored entities in memory.";
    describe_gauge SESSIONS = "xmldef_sessions":
        "Sessions, with those that linger.";
    describe_counter WORLD_FAULTS = "xmldef_world_faults_total":
        "What the world has undone, refused or put off.";

    describe_gauge CONNECTIONS = "xmldef_connections":
        "Open connections.";
    describe_counter REQUESTS = "xmldef_requests_total":
        "Requests that have been started: routes, and entity calls.";
    describe_counter RECEIVED = "xmldef_received_bytes_total":
        "Bytes of frames from peers.";
    describe_counter SENT = "xmldef_sent_bytes_total":
        "Bytes of frames to peers.";
    describe_counter SERVER_FAULTS = "xmldef_server_faults_total":
        "What a server has refused, dropped or throttled.";
}
