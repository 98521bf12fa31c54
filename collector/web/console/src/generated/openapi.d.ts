// Generated from docs/openapi.json by `npm run build`. Do not edit.
export interface paths {
    "/api/v1/calls": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Calls, newest first */
        get: operations["list_calls"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/calls/count": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** How many stored calls match */
        get: operations["count_calls"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/find": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The trace, visit or user with an id */
        get: operations["find_id"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/traces/{trace_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The spans of one trace */
        get: operations["get_trace"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sessions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The visits of one user */
        get: operations["list_sessions"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sessions/{session}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The spans of one visit */
        get: operations["get_session"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/tools": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Tools, most harmful first */
        get: operations["list_tools"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/tool": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** One tool in depth */
        get: operations["get_tool"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/findings": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Faults that no error reports */
        get: operations["list_findings"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/series": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Outcomes and latency over time */
        get: operations["get_series"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/visits": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Visits, by how far they came */
        get: operations["count_visits"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/alerts": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The alerts that are firing */
        get: operations["list_alerts"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/incidents": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Incidents and their deliveries */
        get: operations["list_incidents"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/silences": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The silences in force */
        get: operations["list_silences"];
        put?: never;
        /** Silence an app or a tool */
        post: operations["create_silence"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/silences/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** End a silence now */
        delete: operations["end_silence"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/apps": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Apps, and how a page connects */
        get: operations["list_apps"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/choices": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The values that filters can take */
        get: operations["list_choices"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/status": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Storage and refusals, without ClickHouse */
        get: operations["get_status"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/errors": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Error groups, failures first */
        get: operations["list_errors"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/errors/{group}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** One error group in depth */
        get: operations["get_error"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/errors/{group}/status": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Set an error's status */
        put: operations["set_error_status"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/budgets": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The error budget that each tool has left */
        get: operations["list_budgets"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/goals": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** How often each goal is completed */
        get: operations["list_goals"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/paths": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The commonest sequences of tools */
        get: operations["list_paths"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/releases": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Each against what it replaced */
        get: operations["list_releases"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sourcemaps": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A release's source maps */
        get: operations["list_source_maps"];
        /** Upload a source map */
        put: operations["put_source_map"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/openapi.json": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** This document */
        get: operations["get_openapi"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        CallPage: {
            calls: components["schemas"]["Call"][];
            /** @description The `cursor` of the page after; null on the last page. A page may end before `limit`. */
            next: string | null;
        };
        /** @description One stored call. */
        Call: {
            time: string;
            trace_id: string;
            span_id: string;
            app: string;
            environment: string;
            release: string;
            tool: string;
            outcome: components["schemas"]["Outcome"];
            validation: components["schemas"]["Validation"];
            /** Format: double */
            duration_ms: number;
            device: components["schemas"]["Device"];
            session: string;
            /** @description The id that the app gave `setUser`; empty for none. */
            user: string;
            /** @description A tag such as `de-DE`; empty if unknown. */
            language: string;
            /** @description The browser or agent app; empty for a server. */
            client: string;
            path: string;
            /**
             * Format: double
             * @description How many calls it stands for.
             */
            weight: number;
            /** @description Whether it spent the error budget. */
            failed: boolean;
            error_type: string;
            error_message: string;
            error_group: string;
            attributes: {
                [key: string]: string;
            };
        };
        /** @description How a call ended. */
        Outcome: "ok" | "stale" | "deadline_missed" | "cancelled" | "abandoned" | "invalid_input" | "thrown" | "handled" | "returned_error";
        /** @description Whether a call's input met the tool's schema. */
        Validation: "unchecked" | "passed" | "coerced" | "failed";
        /** @description The class of device that a span came from. */
        Device: "glasses" | "mobile" | "desktop" | "server" | "other";
        /** @description Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer. */
        Failure: {
            error: string;
        };
        /** @description How many calls match. */
        Counted: {
            /**
             * Format: uint64
             * @description The sum of their weights.
             */
            calls: number;
            /**
             * Format: uint64
             * @description How many can be listed. It is less where calls were sampled.
             */
            stored: number;
            /** @description Calls from before this time count in other totals, but may no longer be stored. */
            kept_since: string;
        };
        Matches: {
            /** @description Newest first. Of the filters, only `app` applies. */
            matches: components["schemas"]["Match"][];
            truncated: boolean;
        };
        /** @description Something that has the id. */
        Match: {
            /** @description `trace`, `session` or `user`. */
            kind: string;
            id: string;
            /** @description The span that was asked for, in a trace; otherwise empty. */
            span_id: string;
            app: string;
            last_seen: string;
        };
        TracePath: {
            trace_id: string;
        };
        Trace: {
            /** @description Oldest first. An unknown id gives none. */
            spans: components["schemas"]["TraceSpan"][];
            /** @description Whether later spans were left out. */
            truncated: boolean;
        };
        /** @description A call or any other span. */
        TraceSpan: {
            time: string;
            trace_id: string;
            span_id: string;
            parent_span_id: string;
            name: string;
            /** @description `call`, `page`, `register`, `unregister`, `late_result`, `drops` or `other`. */
            record: string;
            /** @description Whether it is a call that spent the error budget. */
            failed: boolean;
            app: string;
            environment: string;
            release: string;
            device: components["schemas"]["Device"];
            /** Format: double */
            duration_ms: number;
            /** @description `unset`, `ok` or `error`. */
            status: string;
            status_message: string;
            attributes: {
                [key: string]: string;
            };
            resource: {
                [key: string]: string;
            };
            events: components["schemas"]["SpanEvent"][];
            frames: components["schemas"]["Frame"][];
            /** @description If there are frames and their release has no maps: the app's latest ten releases that do. */
            mapped_releases: string[];
            /** @description The error's `cause`, then that one's, and so on. */
            causes: components["schemas"]["Cause"][];
            /** @description Uncaught errors of the page during the call. The call need not have caused them. */
            page_errors: components["schemas"]["PageError"][];
        };
        /** @description Something that happened during a span. */
        SpanEvent: {
            time: string;
            name: string;
            attributes: {
                [key: string]: string;
            };
        };
        Frame: {
            function: string;
            file: string;
            /** Format: uint32 */
            line: number;
            /**
             * Format: uint32
             * @description 0 if the browser gave none.
             */
            column: number;
            original: components["schemas"]["Original"] | null;
        };
        Original: {
            /** @description The function around this place; null at the top of a file, or if the map has no `sourcesContent`. */
            function: string | null;
            file: string;
            /** Format: uint32 */
            line: number;
            /** Format: uint32 */
            column: number;
            context: components["schemas"]["SourceLine"][];
        };
        SourceLine: {
            /** Format: uint32 */
            line: number;
            text: string;
        };
        Cause: {
            /** @description Empty for a cause that is only a text. */
            error_type: string;
            message: string;
        };
        /** @description An uncaught error of the page during a call. */
        PageError: {
            time: string;
            error_type: string;
            message: string;
            causes: components["schemas"]["Cause"][];
            /** @description As the device sent it. */
            stack: string;
            frames: components["schemas"]["Frame"][];
            /** @description If there are frames and their release has no maps: the app's latest ten releases that do. */
            mapped_releases: string[];
        };
        VisitList: {
            /** @description Newest first. */
            sessions: components["schemas"]["UserVisit"][];
            /** @description Whether there are more than `limit`. */
            truncated: boolean;
        };
        /** @description The part of a visit that bears one user's id. Its environment, release, device and client are those of its last span. */
        UserVisit: {
            session: string;
            app: string;
            first_seen: string;
            last_seen: string;
            environment: string;
            release: string;
            device: components["schemas"]["Device"];
            client: string;
            /**
             * Format: uint64
             * @description Stored calls, not weighted.
             */
            calls: number;
            /**
             * Format: uint64
             * @description Those that spent the error budget.
             */
            failures: number;
        };
        SessionPath: {
            session: string;
        };
        Session: {
            /** @description Oldest first. An unknown id gives none. */
            spans: components["schemas"]["Span"][];
            /** @description Whether later spans were left out. */
            truncated: boolean;
        };
        /** @description A call or any other span. */
        Span: {
            time: string;
            trace_id: string;
            span_id: string;
            parent_span_id: string;
            name: string;
            /** @description `call`, `page`, `register`, `unregister`, `late_result`, `drops` or `other`. */
            record: string;
            /** @description Whether it is a call that spent the error budget. */
            failed: boolean;
            app: string;
            environment: string;
            release: string;
            device: components["schemas"]["Device"];
            /** Format: double */
            duration_ms: number;
            /** @description `unset`, `ok` or `error`. */
            status: string;
            status_message: string;
            attributes: {
                [key: string]: string;
            };
            resource: {
                [key: string]: string;
            };
            events: components["schemas"]["SpanEvent"][];
        };
        ToolList: {
            /** @description The tools that were called or registered in the range, most harmful first. */
            tools: components["schemas"]["Tool"][];
            /** @description Whether there was too much to cover: over 500 tools in an app, 2,000 in all, or 16 MiB of descriptors. */
            truncated: boolean;
            /** @description The apps whose tools are not all listed. */
            omitted: components["schemas"]["Omitted"][];
        };
        /** @description One tool, with the figures of its calls. */
        Tool: {
            app: string;
            tool: string;
            /** Format: uint64 */
            calls: number;
            outcomes: components["schemas"]["Outcomes"];
            /**
             * Format: uint64
             * @description Calls that spent the error budget.
             */
            failures: number;
            /**
             * Format: uint64
             * @description Calls whose input broke the schema, or that the app called invalid.
             */
            bad_input: number;
            /**
             * Format: uint64
             * @description Calls whose input broke the schema.
             */
            validation_failures: number;
            /**
             * Format: uint64
             * @description Those among them that ended `ok`.
             */
            accepted_invalid: number;
            /** Format: double */
            p50_ms: number | null;
            /** Format: double */
            p95_ms: number | null;
            /** Format: double */
            p99_ms: number | null;
            /**
             * Format: uint32
             * @description The one that most of the calls had.
             */
            deadline_ms: number | null;
            /**
             * Format: double
             * @description The deadline less the 99th percentile.
             */
            headroom_ms: number | null;
            /**
             * Format: uint64
             * @description Calls that failed, were stale, or had bad input and ended `ok` or `invalid_input`.
             */
            harm: number;
            /**
             * Format: uint64
             * @description Registrations that the host took.
             */
            registrations: number;
            /**
             * Format: uint64
             * @description Registrations that the host refused.
             */
            failed_registrations: number;
            /**
             * Format: uint64
             * @description Successes after the deadline, of a tool that changes state. Not weighted.
             */
            late_successes: number;
            /**
             * Format: uint64
             * @description Those among them on a device that enforces the deadline, whose user heard that the call had failed.
             */
            unheard_successes: number;
            /**
             * Format: uint64
             * @description Successes after the deadline, of a read-only tool. Not weighted.
             */
            late_reads: number;
            /**
             * Format: uint64
             * @description Failures after the deadline. Not weighted.
             */
            late_failures: number;
            /** @description Those that are current; with a `release` filter, all of that release. */
            findings: components["schemas"]["StoredFinding"][];
        };
        /** @description Calls by outcome. */
        Outcomes: {
            /** Format: uint64 */
            ok: number;
            /** Format: uint64 */
            stale: number;
            /** Format: uint64 */
            deadline_missed: number;
            /** Format: uint64 */
            cancelled: number;
            /** Format: uint64 */
            abandoned: number;
            /** Format: uint64 */
            invalid_input: number;
            /** Format: uint64 */
            thrown: number;
            /** Format: uint64 */
            handled: number;
            /** Format: uint64 */
            returned_error: number;
        };
        /** @description A finding in stored data. */
        StoredFinding: {
            app: string;
            /** @description The tool's name; empty where the finding is about the whole app. */
            tool: string;
            /** @description The kind of fault. */
            rule: string;
            /** @description The rule's severity. */
            severity: components["schemas"]["Severity"];
            /** @description What the wearer experiences, and how to mend it. */
            message: string;
            /** @description Whether what is live in some environment has it, at the end of the range. */
            current: boolean;
            /** @description Those environments. */
            environments: string[];
            /** @description The releases that had it in the range, by name. */
            releases: string[];
            last_seen: string;
        };
        /** @description Whether a finding fails `lint` and `check`. */
        Severity: "error" | "warning";
        /** @description How many of an app's tools an answer leaves out. */
        Omitted: {
            app: string;
            /** Format: uint64 */
            tools: number;
        };
        ToolDetail: {
            /** @description Null when it was neither called nor registered in the range. */
            tool: components["schemas"]["Tool"] | null;
            /** @description The stored calls: ten buckets to a power of ten, and twentieths of the deadline from half of it. */
            latency: components["schemas"]["Bucket"][];
            /** @description Commonest first. `*` in a field stands for any array index. */
            validation: components["schemas"]["BadField"][];
            /** @description The latest ten. */
            late_successes: components["schemas"]["LateSuccess"][];
            /** @description The 50 from which the most spans came. */
            releases: components["schemas"]["ReleaseSummary"][];
            devices: components["schemas"]["DeviceSummary"][];
            /** @description The 50 commonest. An empty name stands for the calls that gave none. */
            languages: components["schemas"]["LanguageSummary"][];
            /** @description An empty name stands for servers. */
            clients: components["schemas"]["ClientSummary"][];
            /** @description The 20 with the most failures among the stored calls. */
            users: components["schemas"]["UserCalls"][];
            /** @description Newest first. */
            descriptors: components["schemas"]["Version"][];
            /** @description Whether any list was cut. */
            truncated: boolean;
            /** @description Which ones were. */
            truncated_lists: components["schemas"]["ToolPart"][];
        };
        /** @description The calls that took from one duration up to another. */
        Bucket: {
            /** Format: double */
            from_ms: number;
            /** Format: double */
            to_ms: number | null;
            /** Format: uint64 */
            calls: number;
            /**
             * Format: uint64
             * @description Those among them that missed their deadline.
             */
            missed: number;
        };
        /** @description Calls whose input broke one keyword of the schema at one field. Both are empty where only the app called it invalid. */
        BadField: {
            field: string;
            keyword: string;
            /**
             * Format: uint64
             * @description The tool ran on it and reported success.
             */
            accepted: number;
            /**
             * Format: uint64
             * @description The tool turned it down. A crash counts here too once its call is no longer stored.
             */
            refused: number;
            /**
             * Format: uint64
             * @description The tool failed on it by accident.
             */
            crashed: number;
            /** @description What those calls threw. */
            crash_types: string[];
            /**
             * Format: uint64
             * @description The call ended in any other way.
             */
            other: number;
        };
        /** @description A tool that changes state succeeded after its deadline. */
        LateSuccess: {
            time: string;
            trace_id: string;
            session: string;
            release: string;
            device: components["schemas"]["Device"];
            /** Format: double */
            duration_ms: number;
        };
        /** @description The figures that describe any set of calls. */
        ReleaseSummary: {
            release: string;
            /** Format: uint64 */
            calls: number;
            outcomes: components["schemas"]["Outcomes"];
            /**
             * Format: uint64
             * @description Calls that spent the error budget.
             */
            failures: number;
            /**
             * Format: uint64
             * @description Calls whose input broke the schema, or that the app called invalid.
             */
            bad_input: number;
            /**
             * Format: uint64
             * @description Calls whose input broke the schema.
             */
            validation_failures: number;
            /**
             * Format: uint64
             * @description Those among them that ended `ok`.
             */
            accepted_invalid: number;
            /** Format: double */
            p50_ms: number | null;
            /** Format: double */
            p95_ms: number | null;
            /** Format: double */
            p99_ms: number | null;
            /**
             * Format: uint32
             * @description The one that most of the calls had.
             */
            deadline_ms: number | null;
            /**
             * Format: double
             * @description The deadline less the 99th percentile.
             */
            headroom_ms: number | null;
        };
        /** @description The figures that describe any set of calls. */
        DeviceSummary: {
            device: string;
            /** Format: uint64 */
            calls: number;
            outcomes: components["schemas"]["Outcomes"];
            /**
             * Format: uint64
             * @description Calls that spent the error budget.
             */
            failures: number;
            /**
             * Format: uint64
             * @description Calls whose input broke the schema, or that the app called invalid.
             */
            bad_input: number;
            /**
             * Format: uint64
             * @description Calls whose input broke the schema.
             */
            validation_failures: number;
            /**
             * Format: uint64
             * @description Those among them that ended `ok`.
             */
            accepted_invalid: number;
            /** Format: double */
            p50_ms: number | null;
            /** Format: double */
            p95_ms: number | null;
            /** Format: double */
            p99_ms: number | null;
            /**
             * Format: uint32
             * @description The one that most of the calls had.
             */
            deadline_ms: number | null;
            /**
             * Format: double
             * @description The deadline less the 99th percentile.
             */
            headroom_ms: number | null;
        };
        /** @description The figures that describe any set of calls. */
        LanguageSummary: {
            language: string;
            /** Format: uint64 */
            calls: number;
            outcomes: components["schemas"]["Outcomes"];
            /**
             * Format: uint64
             * @description Calls that spent the error budget.
             */
            failures: number;
            /**
             * Format: uint64
             * @description Calls whose input broke the schema, or that the app called invalid.
             */
            bad_input: number;
            /**
             * Format: uint64
             * @description Calls whose input broke the schema.
             */
            validation_failures: number;
            /**
             * Format: uint64
             * @description Those among them that ended `ok`.
             */
            accepted_invalid: number;
            /** Format: double */
            p50_ms: number | null;
            /** Format: double */
            p95_ms: number | null;
            /** Format: double */
            p99_ms: number | null;
            /**
             * Format: uint32
             * @description The one that most of the calls had.
             */
            deadline_ms: number | null;
            /**
             * Format: double
             * @description The deadline less the 99th percentile.
             */
            headroom_ms: number | null;
        };
        /** @description The figures that describe any set of calls. */
        ClientSummary: {
            client: string;
            /** Format: uint64 */
            calls: number;
            outcomes: components["schemas"]["Outcomes"];
            /**
             * Format: uint64
             * @description Calls that spent the error budget.
             */
            failures: number;
            /**
             * Format: uint64
             * @description Calls whose input broke the schema, or that the app called invalid.
             */
            bad_input: number;
            /**
             * Format: uint64
             * @description Calls whose input broke the schema.
             */
            validation_failures: number;
            /**
             * Format: uint64
             * @description Those among them that ended `ok`.
             */
            accepted_invalid: number;
            /** Format: double */
            p50_ms: number | null;
            /** Format: double */
            p95_ms: number | null;
            /** Format: double */
            p99_ms: number | null;
            /**
             * Format: uint32
             * @description The one that most of the calls had.
             */
            deadline_ms: number | null;
            /**
             * Format: double
             * @description The deadline less the 99th percentile.
             */
            headroom_ms: number | null;
        };
        /** @description One user's calls. */
        UserCalls: {
            user: string;
            /** Format: uint64 */
            calls: number;
            /** Format: uint64 */
            failures: number;
        };
        /** @description One version of a tool's descriptor. */
        Version: {
            fingerprint: string;
            /** @description Whether it is in use. Several are where environments or screens differ. */
            current: boolean;
            first_seen: string;
            last_seen: string;
            releases: string[];
            /** @description Whether there were more than the hundred listed. */
            releases_truncated: boolean;
            /** @description The commonest paths on which it was registered in the range. */
            paths: string[];
            /** @description As registered; a string where that was not JSON. */
            descriptor: unknown;
            /** @description What Meta AI keeps of it; null where it cannot be read. */
            meta_receives: unknown;
            /** @description From the version that it replaced, if there is one. */
            changes: components["schemas"]["Change"][];
        };
        /** @description One value that was added, removed or replaced. */
        Change: {
            /** @description A JSON pointer. */
            path: string;
            /** @description Tells a value that is null from one that is absent. */
            kind: components["schemas"]["ChangeKind"];
            before: unknown;
            after: unknown;
        };
        /** @enum {string} */
        ChangeKind: "added" | "removed" | "replaced";
        /** @enum {string} */
        ToolPart: "validation" | "late_successes" | "releases" | "languages" | "users" | "descriptors";
        FindingList: {
            /** @description Current ones first, and among them errors. */
            findings: components["schemas"]["StoredFinding"][];
            /** @description Whether there were too many tools to judge them all. */
            truncated: boolean;
        };
        Series: {
            /** Format: int64 */
            step_seconds: number;
            points: components["schemas"]["Point"][];
        };
        /** @description One step of a chart. */
        Point: {
            time: string;
            outcomes: components["schemas"]["Outcomes"];
            /** Format: double */
            p50_ms: number | null;
            /** Format: double */
            p95_ms: number | null;
            /** Format: double */
            p99_ms: number | null;
        };
        /** @description Sessions by how far they came. One with no host can still have tools and calls, through `wrap`. */
        Visits: {
            /** Format: uint64 */
            visits: number;
            /** Format: uint64 */
            with_host: number;
            /** Format: uint64 */
            with_tools: number;
            /** Format: uint64 */
            with_calls: number;
        };
        AlertList: {
            alerts: components["schemas"]["Firing"][];
        };
        /** @description A rule that is tripped now, and not silenced. */
        Firing: {
            /** @description The rule's name, which is also its anchor in the runbooks. */
            rule: components["schemas"]["Rule"];
            /** @description Empty for a rule about the collector. */
            app: string;
            /** @description Empty where the app sets none. */
            environment: string;
            /** @description Empty for a rule about a whole app or the collector. */
            tool: string;
            /** @description The measured figure against its threshold. */
            summary: string;
            /** @description When the incident began. */
            since: string;
        };
        /**
         * @description A rule, most serious first. Its snake-case name is a config key, a label and a runbook's anchor.
         * @enum {string}
         */
        Rule: "tool_down" | "fast_burn" | "tool_failing" | "slow_burn" | "deadline_misses" | "near_deadline" | "invalid_input" | "validation_failures" | "stale_calls" | "failed_registrations" | "handled_jump" | "error_regressed" | "new_error" | "release_worse" | "goal_dropped" | "app_silent" | "collector_down" | "collector_dropping" | "store_unreachable" | "collector_behind" | "delivery_failing" | "ingest_refused";
        IncidentList: {
            /**
             * @description Those that were open at some time in the range: the open ones, worst first, then the others, newest first.
             *      An incident has no release, device or visitor, so of the other filters only `app`, `environment` and `tool` apply.
             */
            incidents: components["schemas"]["Incident"][];
            /** @description Whether there are more than `limit`. */
            truncated: boolean;
            /** @description Where this collector sends alerts. */
            destinations: components["schemas"]["DestinationState"][];
        };
        /** @description All that is or was wrong with one tool, one app or one collector. */
        Incident: {
            id: string;
            /** @description Empty for an incident about a collector. */
            app: string;
            environment: string;
            /** @description Empty for an incident about a whole app or a collector. */
            tool: string;
            /** @description The most serious rule that it has tripped. */
            rule: components["schemas"]["Rule"];
            /** @description Of its most serious rule now or, once it has ended, at its worst. */
            severity: components["schemas"]["AlertSeverity"];
            since: string;
            /** @description Null while it is open. */
            ended: string | null;
            /** @description Why it ended. Only `recovered` says that things are well. */
            reason: components["schemas"]["Ending"] | null;
            /** @description The same as a sentence. */
            explanation: string | null;
            /** @description The id of the silence that covers it now. */
            silence: string | null;
            /** @description The rules that it trips, or tripped last. */
            rules: components["schemas"]["TrippedRule"][];
            /** @description The commonest release among the calls that tripped `rule`. */
            release: string | null;
            /** @description Their commonest error type. */
            error_type: string | null;
            /**
             * Format: uint64
             * @description How many visits they came from.
             */
            visits: number | null;
            /** @description The console's page with those calls. */
            calls_path: string | null;
            /** @description The tool's page at that time. */
            tool_path: string | null;
            /** @description The latest twenty messages to each destination, oldest first. */
            deliveries: components["schemas"]["Delivery"][];
        };
        /**
         * @description How urgent a rule is.
         * @enum {string}
         */
        AlertSeverity: "warning" | "critical";
        /**
         * @description Why an incident ended. Only `recovered` says that things are well.
         * @enum {string}
         */
        Ending: "recovered" | "muted" | "rule_off" | "ignored" | "status_changed" | "removed" | "idle" | "no_longer_new" | "collector_gone";
        TrippedRule: {
            rule: components["schemas"]["Rule"];
            severity: components["schemas"]["AlertSeverity"];
            /** @description Its figure against its threshold, when it last held. */
            summary: string;
            since: string;
        };
        /** @description One message to one destination. */
        Delivery: {
            destination: string;
            event: components["schemas"]["Event"];
            state: components["schemas"]["DeliveryState"];
            /** Format: uint32 */
            attempts: number;
            /** @description The last try. */
            at: string;
            /** @description Why that failed. */
            error: string | null;
        };
        /** @description What a message says. */
        Event: "firing" | "escalated" | "silenced" | "eased" | "ended";
        /** @enum {string} */
        DeliveryState: "delivered" | "failing" | "given_up";
        DestinationState: {
            name: string;
            /** @description Why its last message failed, if this collector sent that and it did. */
            error: string | null;
        };
        SilenceList: {
            /** @description Those that have not run out, the soonest to do so first. */
            silences: components["schemas"]["Silence"][];
        };
        /** @description A silence, as it is stored and as the API gives it. */
        Silence: {
            /** @description Random. */
            id: string;
            /** @description The app that it covers. */
            app: string;
            /** @description Null for every environment. */
            environment: string | null;
            /** @description Null for every tool, and the app itself. */
            tool: string | null;
            /** @description When it was made. */
            since: string;
            /** @description When it runs out, or was ended. */
            until: string;
            /** @description Why it was made. */
            comment: string;
            /** @description The name of the token that made it. */
            created_by: string | null;
            /** @description The name of the token that ended it early. */
            ended_by: string | null;
        };
        NewSilence: {
            app: string;
            /** @description Every environment by default. */
            environment: string | null;
            /** @description By default every tool, and the app itself. */
            tool: string | null;
            /** @description How long it lasts, such as `1h`; up to 90 days. */
            for: string;
            comment: string | null;
        };
        /** @description A silence, as it is stored and as the API gives it. */
        SavedSilence: {
            /** @description Random. */
            id: string;
            /** @description The app that it covers. */
            app: string;
            /** @description Null for every environment. */
            environment: string | null;
            /** @description Null for every tool, and the app itself. */
            tool: string | null;
            /** @description When it was made. */
            since: string;
            /** @description When it runs out, or was ended. */
            until: string;
            /** @description Why it was made. */
            comment: string;
            /** @description The name of the token that made it. */
            created_by: string | null;
            /** @description The name of the token that ended it early. */
            ended_by: string | null;
            /** @description False if ClickHouse is away. The change then holds on this collector, and reaches the others once it is back. */
            shared: boolean;
        };
        SilenceId: {
            id: string;
        };
        /** @description The apps that have sent data, and what a page needs in order to send some. */
        Apps: {
            apps: components["schemas"]["KnownApp"][];
            /** @description Whether there are more apps than the thousand listed. */
            truncated: boolean;
            configured: components["schemas"]["ConfiguredApp"][];
            script_url: string;
        };
        /** @description An app that has sent something. */
        KnownApp: {
            app: string;
            environments: string[];
            /** @description Whether it has more than the hundred listed. */
            environments_truncated: boolean;
            has_calls: boolean;
            simulated: boolean;
        };
        ConfiguredApp: {
            app: string;
            key: string | null;
            origins: string[];
        };
        /** @description The values that the filters can take in a range, up to 200 of each. */
        Choices: {
            /** @description Newest first. */
            releases: string[];
            /** @description Commonest first. */
            languages: string[];
            /** @description Commonest first. */
            clients: string[];
            /** @description Whether there were more. */
            truncated: boolean;
        };
        /** @description How the collector is doing, and what a page needs in order to send data. */
        Status: {
            /** @description Whether ClickHouse answered when it was last tried. */
            clickhouse_up: boolean;
            /**
             * Format: uint64
             * @description What waits on this collector's disk for ClickHouse.
             */
            waiting_bytes: number;
            /**
             * Format: double
             * @description How long the oldest of it has waited.
             */
            waiting_seconds: number;
            /** @description Whether there is no room for more, so that spans are refused. */
            spool_full: boolean;
            /** @description Since this collector started. */
            refusals: components["schemas"]["Refused"][];
            misnamed: components["schemas"]["Misnamed"][];
            configured: components["schemas"]["ConfiguredApp"][];
            script_url: string;
        };
        /** @description One app's refusals for one reason, since the collector started. */
        Refused: {
            /** @description A configured app, or empty where neither the key nor the origin tells which was meant. */
            app: string;
            /** @description Why. */
            reason: components["schemas"]["RefusalReason"];
            /**
             * Format: uint64
             * @description How many requests.
             */
            requests: number;
            /** @description When the last one came. */
            last_seen: string;
            /** @description The latest origins, keys, app names or limits, newest first. */
            examples: components["schemas"]["Example"][];
        };
        /** @description Why a sender was refused. Each variant is a value of the `reason` label. */
        RefusalReason: "origin" | "key" | "app" | "rate";
        /** @description One thing that senders got wrong. */
        Example: {
            /** @description Text from the sender, which is not to be trusted. */
            detail: string;
            /**
             * Format: uint64
             * @description How many requests had it.
             */
            requests: number;
            /** @description When the last one came. */
            last_seen: string;
        };
        /** @description Names that pages gave in place of their app's. Their spans were stored under the key's app. */
        Misnamed: {
            /** @description The key's app. */
            app: string;
            /** @description The latest names, newest first. */
            examples: components["schemas"]["Example"][];
        };
        /** @description A page of error groups. */
        ErrorList: {
            /** @description Failures first and `handled` last, each commonest first. */
            errors: components["schemas"]["ErrorGroup"][];
            /** @description Whether more groups match than `limit`. Each app then gets an equal share of the places. */
            truncated: boolean;
            /** @description The `cursor` of the page after; null on the last page. */
            next: string | null;
            /** @description When the first step begins; null for a range with no steps. */
            start: string | null;
            /** Format: int64 */
            step_seconds: number;
        };
        /** @description Calls that failed in the same way. */
        ErrorGroup: {
            /** @description The message as one readable line. */
            title: string | null;
            group: string;
            app: string;
            tool: string;
            outcome: components["schemas"]["Outcome"];
            error_type: string;
            /** @description That of its latest call; null once that call is no longer stored. */
            message: string | null;
            /** @description The last in that call's chain of causes, as one line. */
            cause: string | null;
            /**
             * Format: uint64
             * @description Within the range.
             */
            calls: number;
            /**
             * Format: uint64
             * @description The sessions among those of them that are still stored.
             */
            visits: number;
            /**
             * Format: uint64
             * @description Likewise, the ids that the app gave `setUser`.
             */
            users: number;
            /** @description `open` until someone changes it. */
            status: components["schemas"]["ErrorStatus"];
            /** @description When it was last set; null if it never was. */
            status_at: string | null;
            /** @description The name of the token that set it; null on a collector with no tokens. */
            status_by: string | null;
            /** @description The first release that brought a `regressed` error back, if its app has releases. */
            regressed_in: string | null;
            /**
             * Format: uint64
             * @description The visits whose last call it was. Null unless the list is sorted by this.
             */
            visits_ended: number | null;
            /** @description Calls in each step of the range. */
            trend: number[];
            first_seen: string;
            last_seen: string;
            first_release: string | null;
            last_release: string | null;
            /** @description Newest first, over all stored history. */
            releases: components["schemas"]["ErrorRelease"][];
            /** @description Whether older releases were left out. */
            releases_truncated: boolean;
        };
        /** @description What has become of an error group. */
        ErrorStatus: "open" | "resolved" | "ignored" | "regressed";
        /** @description A group's calls in one release, over all stored history. */
        ErrorRelease: {
            release: string;
            /** Format: uint64 */
            calls: number;
        };
        GroupPath: {
            /** @description The error group's 16 hex digits. */
            group: string;
        };
        /** @description One error group in depth. */
        ErrorDetail: {
            error: components["schemas"]["ErrorGroup"];
            /** @description When the first step begins; null for a range with no steps. */
            start: string | null;
            /** Format: int64 */
            step_seconds: number;
            /** @description That of the newest among `calls` that has one. */
            stack: components["schemas"]["Stack"] | null;
            /** @description The error's `cause`, then that one's, and so on. */
            causes: components["schemas"]["Cause"][];
            /** @description Uncaught errors of the page during the call. The call need not have caused them. */
            page_errors: components["schemas"]["PageError"][];
            /** @description What agents did after it, in visits. */
            next: components["schemas"]["Next"];
            next_coverage: components["schemas"]["Coverage"];
            /** @description The ten latest. */
            calls: components["schemas"]["Call"][];
            /** @description The hundred with most of its stored calls in the range. */
            affected_users: components["schemas"]["AffectedUser"][];
            affected_users_truncated: boolean;
            /** @description The fifty latest, newest first. */
            status_changes: components["schemas"]["StatusChange"][];
            status_changes_truncated: boolean;
        };
        /** @description A stack, and what maps make of it. */
        Stack: {
            release: string;
            /** @description As the device sent it. */
            text: string;
            frames: components["schemas"]["Frame"][];
            /** @description If there are frames and their release has no maps: the app's latest ten releases that do. */
            mapped_releases: string[];
        };
        /** @description Visits by what followed their first call with an error. Each counts once, under the first that holds. */
        Next: {
            /**
             * Format: uint64
             * @description A later call of the tool was `ok`.
             */
            recovered: number;
            /**
             * Format: uint64
             * @description The tool was called again, with no success.
             */
            retried: number;
            /**
             * Format: uint64
             * @description Only other tools were called.
             */
            other_tool: number;
            /**
             * Format: uint64
             * @description No call followed.
             */
            gave_up: number;
        };
        /** @description What figures about visits rest on. */
        Coverage: {
            /**
             * Format: uint64
             * @description Over 1 if the range held too many calls: the figures are then estimated from one visit in this many.
             */
            one_visit_in: number;
            /**
             * Format: uint64
             * @description Calls that are left out because they have no session.
             */
            calls_without_session: number;
            /**
             * Format: uint64
             * @description Visits that are left out because sampling may have taken calls from them, or they have over 10,000.
             */
            visits_left_out: number;
        };
        /** @description Someone who had an error. */
        AffectedUser: {
            /** @description The id that the app gave `setUser`. */
            user: string;
            /** Format: uint64 */
            calls: number;
            /** Format: uint64 */
            visits: number;
            last_seen: string;
        };
        /** @description One time that a status was set. */
        StatusChange: {
            status: components["schemas"]["ErrorStatus"];
            time: string;
            /** @description The name of the token that set it; null on a collector with no tokens. */
            token: string | null;
        };
        NewStatus: {
            /**
             * @description Nobody sets `regressed`: a resolved error becomes so by coming back.
             * @enum {string}
             */
            status: "open" | "resolved" | "ignored";
        };
        /** @description An error group's status, and how it came by it. */
        SavedStatus: {
            group: string;
            app: string;
            /** @description `open` until someone changes it. */
            status: components["schemas"]["ErrorStatus"];
            /** @description When it was last set; null if it never was. */
            status_at: string | null;
            /** @description The name of the token that set it; null on a collector with no tokens. */
            status_by: string | null;
            /** @description The first release that brought a `regressed` error back, if its app has releases. */
            regressed_in: string | null;
        };
        BudgetList: {
            /** @description Those with least left first. */
            budgets: components["schemas"]["Budget"][];
            /** @description Whether more tools had calls. */
            truncated: boolean;
        };
        /** @description The failures that one tool may have in one environment, and those that it had. */
        Budget: {
            app: string;
            environment: string;
            tool: string;
            /**
             * Format: double
             * @description The share of calls that should not fail, from `[alerts]`.
             */
            target: number;
            /** Format: uint64 */
            calls: number;
            /**
             * Format: uint64
             * @description Calls that spent the budget, those of ignored errors included.
             */
            failures: number;
            /**
             * Format: double
             * @description The share of the budget that is left: 1 with no failure, 0 at the target, and negative below it.
             */
            remaining: number;
        };
        GoalList: {
            /** @description By app, and then in the order of the config. */
            goals: components["schemas"]["Goal"][];
        };
        /** @description How one goal went. */
        Goal: {
            app: string;
            name: string;
            /** @description The tools that begin a try; empty for any. */
            start: string[];
            /** @description The tools that complete it. */
            done: string[];
            /** Format: uint64 */
            within_seconds: number;
            /**
             * Format: uint64
             * @description All tries, the open ones among them.
             */
            started: number;
            /**
             * Format: uint64
             * @description Those that were completed and are not open.
             */
            completed: number;
            /**
             * Format: uint64
             * @description Those that began less than `within` ago, done or not.
             */
            open: number;
            /**
             * Format: double
             * @description The completed share of those that are not open; null if there are none.
             */
            rate: number | null;
            /** Format: int64 */
            step_seconds: number;
            /** @description By the time at which tries began. */
            points: components["schemas"]["GoalPoint"][];
            /** @description The 20 with the most tries, newest first. */
            releases: components["schemas"]["GoalRelease"][];
            /** @description This and the next two are by a try's first call, commonest first. */
            devices: components["schemas"]["GoalPart"][];
            clients: components["schemas"]["GoalPart"][];
            languages: components["schemas"]["GoalPart"][];
            /** @description The last call of each try that failed, commonest first. */
            stopped_at: components["schemas"]["Stop"][];
            /** @description Whether a list was cut. */
            truncated: boolean;
            /**
             * Format: uint64
             * @description Over 1 if the range held too many calls: the figures are then estimated from one visit in this many.
             */
            one_visit_in: number;
            /**
             * Format: uint64
             * @description Calls that are left out because they have no session.
             */
            calls_without_session: number;
            /**
             * Format: uint64
             * @description Visits that are left out because sampling may have taken calls from them, or they have over 10,000.
             */
            visits_left_out: number;
        };
        /** @description How a set of tries went. */
        GoalPoint: {
            time: string;
            /**
             * Format: uint64
             * @description All tries, the open ones among them.
             */
            started: number;
            /**
             * Format: uint64
             * @description Those that were completed and are not open.
             */
            completed: number;
            /**
             * Format: uint64
             * @description Those that began less than `within` ago, done or not.
             */
            open: number;
            /**
             * Format: double
             * @description The completed share of those that are not open; null if there are none.
             */
            rate: number | null;
        };
        /** @description How a set of tries went. */
        GoalRelease: {
            release: string;
            /**
             * Format: uint64
             * @description All tries, the open ones among them.
             */
            started: number;
            /**
             * Format: uint64
             * @description Those that were completed and are not open.
             */
            completed: number;
            /**
             * Format: uint64
             * @description Those that began less than `within` ago, done or not.
             */
            open: number;
            /**
             * Format: double
             * @description The completed share of those that are not open; null if there are none.
             */
            rate: number | null;
            /** @description What it replaced, in the environment where it has the most tries. */
            previous: string | null;
            /** @description Null when the difference from `previous` is small or within chance, or that has no tries in the range. */
            change: components["schemas"]["Shift"] | null;
        };
        /**
         * @description Which way a figure moved.
         * @enum {string}
         */
        Shift: "worse" | "better";
        /** @description How a set of tries went. */
        GoalPart: {
            /** @description Empty for the calls that gave none. */
            name: string;
            /**
             * Format: uint64
             * @description All tries, the open ones among them.
             */
            started: number;
            /**
             * Format: uint64
             * @description Those that were completed and are not open.
             */
            completed: number;
            /**
             * Format: uint64
             * @description Those that began less than `within` ago, done or not.
             */
            open: number;
            /**
             * Format: double
             * @description The completed share of those that are not open; null if there are none.
             */
            rate: number | null;
        };
        Stop: {
            tool: string;
            outcome: components["schemas"]["Outcome"];
            /** @description Whether its result held nothing. */
            empty: boolean;
            /**
             * Format: uint64
             * @description A visit counts once for each try that stopped here.
             */
            visits: number;
            /** @description The latest ten. */
            sessions: string[];
        };
        /** @description The ways that visits took. */
        Paths: {
            /** @description The commonest 20. */
            paths: components["schemas"]["Path"][];
            /**
             * Format: uint64
             * @description On all paths, listed or not.
             */
            visits: number;
            /** @description Whether there were more paths. */
            truncated: boolean;
            /** @description Goals that many visits would have completed. */
            suggestions: components["schemas"]["Suggestion"][];
            /**
             * Format: uint64
             * @description Over 1 if the range held too many calls: the figures are then estimated from one visit in this many.
             */
            one_visit_in: number;
            /**
             * Format: uint64
             * @description Calls that are left out because they have no session.
             */
            calls_without_session: number;
            /**
             * Format: uint64
             * @description Visits that are left out because sampling may have taken calls from them, or they have over 10,000.
             */
            visits_left_out: number;
        };
        Path: {
            app: string;
            /** @description The first eight. */
            steps: components["schemas"]["PathStep"][];
            /** @description Whether the visits had more. */
            continues: boolean;
            /** Format: uint64 */
            visits: number;
            /** @description The latest ten. */
            sessions: string[];
        };
        /** @description One tool's calls in a row. */
        PathStep: {
            tool: string;
            /** @description That of the last call. */
            outcome: components["schemas"]["Outcome"];
            /** @description Whether that call's result held nothing. */
            empty: boolean;
            /** @description Whether an earlier one was not `ok`. */
            retried: boolean;
        };
        Suggestion: {
            app: string;
            start: string;
            done: string;
            /**
             * Format: uint64
             * @description Those that began with `start`, and ended with an `ok` call of `done`.
             */
            visits: number;
            /** @description The goal, to add to the config file. */
            config: string;
        };
        ReleaseList: {
            /** @description Newest first. A release is listed once for each environment that it ran in. */
            releases: components["schemas"]["ReleaseComparison"][];
            /** @description Whether the range has more releases than `limit`, or an app more than the 1,000 that are considered. */
            truncated: boolean;
            /** @description Whether there were too many tools to compare them all. */
            tools_truncated: boolean;
        };
        /** @description A release against another. The figures cover all stored calls of both in the environment. */
        ReleaseComparison: {
            app: string;
            environment: string;
            release: string;
            /** @description The release that it replaced in this environment, or the one that `against` names. */
            previous: string | null;
            first_seen: string;
            last_seen: string;
            /** Format: uint64 */
            calls: number;
            /** Format: uint64 */
            failures: number;
            tools: components["schemas"]["ToolComparison"][];
        };
        ToolComparison: {
            tool: string;
            presence: components["schemas"]["Presence"];
            /** Format: uint64 */
            calls_before: number;
            /** Format: uint64 */
            calls: number;
            measures: components["schemas"]["Measure"][];
            descriptor_changes: components["schemas"]["Change"][];
        };
        /**
         * @description Whether a tool is in both releases, is new, or has not been seen in the new one so far.
         * @enum {string}
         */
        Presence: "both" | "added" | "not_seen";
        /** @description One figure of a tool in both releases. */
        Measure: {
            /** @description Which figure. */
            measure: components["schemas"]["Measured"];
            /**
             * Format: double
             * @description For a tool that is new, the rate of all tools in the other release.
             */
            before: number;
            /**
             * Format: double
             * @description Its value in this release.
             */
            after: number;
            /**
             * Format: double
             * @description How likely such a difference is by chance.
             */
            p_value: number;
            /** @description Null when the difference is small, within chance, or the doing of one or two visits. */
            change: components["schemas"]["Shift"] | null;
        };
        /**
         * @description What is measured.
         * @enum {string}
         */
        Measured: "failure_rate" | "bad_input_rate" | "invalid_input_rate" | "stale_rate" | "handled_rate" | "abandoned_rate" | "failed_registration_rate" | "empty_rate" | "reach" | "p50_ms" | "p95_ms";
        SourceMapList: {
            sourcemaps: components["schemas"]["SourceMapFile"][];
        };
        /** @description An uploaded map, without its content. */
        SourceMapFile: {
            /** @description The path of the built script that it describes. */
            file: string;
            /** Format: uint64 */
            bytes: number;
            uploaded: string;
            /** @description The name of the token that uploaded it; null on a collector with no tokens. */
            uploaded_by: string | null;
        };
        Uploaded: {
            file: string;
            /** Format: uint32 */
            mappings: number;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type CallPage = components['schemas']['CallPage'];
export type Call = components['schemas']['Call'];
export type Outcome = components['schemas']['Outcome'];
export type Validation = components['schemas']['Validation'];
export type Device = components['schemas']['Device'];
export type Failure = components['schemas']['Failure'];
export type Counted = components['schemas']['Counted'];
export type Matches = components['schemas']['Matches'];
export type Match = components['schemas']['Match'];
export type TracePath = components['schemas']['TracePath'];
export type Trace = components['schemas']['Trace'];
export type TraceSpan = components['schemas']['TraceSpan'];
export type SpanEvent = components['schemas']['SpanEvent'];
export type Frame = components['schemas']['Frame'];
export type Original = components['schemas']['Original'];
export type SourceLine = components['schemas']['SourceLine'];
export type Cause = components['schemas']['Cause'];
export type PageError = components['schemas']['PageError'];
export type VisitList = components['schemas']['VisitList'];
export type UserVisit = components['schemas']['UserVisit'];
export type SessionPath = components['schemas']['SessionPath'];
export type Session = components['schemas']['Session'];
export type Span = components['schemas']['Span'];
export type ToolList = components['schemas']['ToolList'];
export type Tool = components['schemas']['Tool'];
export type Outcomes = components['schemas']['Outcomes'];
export type StoredFinding = components['schemas']['StoredFinding'];
export type Severity = components['schemas']['Severity'];
export type Omitted = components['schemas']['Omitted'];
export type ToolDetail = components['schemas']['ToolDetail'];
export type Bucket = components['schemas']['Bucket'];
export type BadField = components['schemas']['BadField'];
export type LateSuccess = components['schemas']['LateSuccess'];
export type ReleaseSummary = components['schemas']['ReleaseSummary'];
export type DeviceSummary = components['schemas']['DeviceSummary'];
export type LanguageSummary = components['schemas']['LanguageSummary'];
export type ClientSummary = components['schemas']['ClientSummary'];
export type UserCalls = components['schemas']['UserCalls'];
export type Version = components['schemas']['Version'];
export type Change = components['schemas']['Change'];
export type ChangeKind = components['schemas']['ChangeKind'];
export type ToolPart = components['schemas']['ToolPart'];
export type FindingList = components['schemas']['FindingList'];
export type Series = components['schemas']['Series'];
export type Point = components['schemas']['Point'];
export type Visits = components['schemas']['Visits'];
export type AlertList = components['schemas']['AlertList'];
export type Firing = components['schemas']['Firing'];
export type Rule = components['schemas']['Rule'];
export type IncidentList = components['schemas']['IncidentList'];
export type Incident = components['schemas']['Incident'];
export type AlertSeverity = components['schemas']['AlertSeverity'];
export type Ending = components['schemas']['Ending'];
export type TrippedRule = components['schemas']['TrippedRule'];
export type Delivery = components['schemas']['Delivery'];
export type Event = components['schemas']['Event'];
export type DeliveryState = components['schemas']['DeliveryState'];
export type DestinationState = components['schemas']['DestinationState'];
export type SilenceList = components['schemas']['SilenceList'];
export type Silence = components['schemas']['Silence'];
export type NewSilence = components['schemas']['NewSilence'];
export type SavedSilence = components['schemas']['SavedSilence'];
export type SilenceId = components['schemas']['SilenceId'];
export type Apps = components['schemas']['Apps'];
export type KnownApp = components['schemas']['KnownApp'];
export type ConfiguredApp = components['schemas']['ConfiguredApp'];
export type Choices = components['schemas']['Choices'];
export type Status = components['schemas']['Status'];
export type Refused = components['schemas']['Refused'];
export type RefusalReason = components['schemas']['RefusalReason'];
export type Example = components['schemas']['Example'];
export type Misnamed = components['schemas']['Misnamed'];
export type ErrorList = components['schemas']['ErrorList'];
export type ErrorGroup = components['schemas']['ErrorGroup'];
export type ErrorStatus = components['schemas']['ErrorStatus'];
export type ErrorRelease = components['schemas']['ErrorRelease'];
export type GroupPath = components['schemas']['GroupPath'];
export type ErrorDetail = components['schemas']['ErrorDetail'];
export type Stack = components['schemas']['Stack'];
export type Next = components['schemas']['Next'];
export type Coverage = components['schemas']['Coverage'];
export type AffectedUser = components['schemas']['AffectedUser'];
export type StatusChange = components['schemas']['StatusChange'];
export type NewStatus = components['schemas']['NewStatus'];
export type SavedStatus = components['schemas']['SavedStatus'];
export type BudgetList = components['schemas']['BudgetList'];
export type Budget = components['schemas']['Budget'];
export type GoalList = components['schemas']['GoalList'];
export type Goal = components['schemas']['Goal'];
export type GoalPoint = components['schemas']['GoalPoint'];
export type GoalRelease = components['schemas']['GoalRelease'];
export type Shift = components['schemas']['Shift'];
export type GoalPart = components['schemas']['GoalPart'];
export type Stop = components['schemas']['Stop'];
export type Paths = components['schemas']['Paths'];
export type Path = components['schemas']['Path'];
export type PathStep = components['schemas']['PathStep'];
export type Suggestion = components['schemas']['Suggestion'];
export type ReleaseList = components['schemas']['ReleaseList'];
export type ReleaseComparison = components['schemas']['ReleaseComparison'];
export type ToolComparison = components['schemas']['ToolComparison'];
export type Presence = components['schemas']['Presence'];
export type Measure = components['schemas']['Measure'];
export type Measured = components['schemas']['Measured'];
export type SourceMapList = components['schemas']['SourceMapList'];
export type SourceMapFile = components['schemas']['SourceMapFile'];
export type Uploaded = components['schemas']['Uploaded'];
export type $defs = Record<string, never>;
export interface operations {
    list_calls: {
        parameters: {
            query?: {
                /** @description One outcome, or several with commas between them. */
                outcome?: string;
                validation?: ("unchecked" | "passed" | "coerced" | "failed") | null;
                session?: string | null;
                error_group?: string | null;
                /** @description Kinds of call, such as `failed` or `bad_input`, with commas between them. A call must be of all of them. */
                only?: string;
                /** @description Where the input broke the schema: a JSON pointer with `*` for each array index, or `#` for the whole input. */
                field?: string | null;
                /** @description The schema keyword that it broke. */
                keyword?: string | null;
                /** @description Text in the tool's name or the error's type, message or causes, in any case. */
                q?: string | null;
                /** @description The shortest duration. With this or `max_ms`, calls that spanned a page freeze are left out. */
                min_ms?: number | null;
                /** @description The longest duration, excluded. */
                max_ms?: number | null;
                limit?: number;
                /** @description The `next` of the page before, which was asked for with the same filters. */
                cursor?: string | null;
                /** @description The start, included: a time ago (`15m`, `7d`) or a time (`2026-01-31T09:00:00Z`). By default a day before the end. */
                since?: string | null;
                /** @description The end, excluded, in the same forms. By default there is none. */
                until?: string | null;
                app?: string | null;
                environment?: string | null;
                release?: string | null;
                device?: ("glasses" | "mobile" | "desktop" | "server" | "other") | null;
                /** @description A whole tag, such as `de-DE`, in any case. */
                language?: string | null;
                client?: (("chatgpt" | "claude" | "meta_ai" | "brave" | "edge" | "opera" | "samsung" | "firefox" | "chrome" | "safari") | "other") | null;
                /** @description The id that the app gave `setUser`. It finds only calls that are still stored. */
                user?: string | null;
                tool?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CallPage"];
                };
            };
            /** @description Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    count_calls: {
        parameters: {
            query?: {
                /** @description One outcome, or several with commas between them. */
                outcome?: string;
                validation?: ("unchecked" | "passed" | "coerced" | "failed") | null;
                session?: string | null;
                error_group?: string | null;
                /** @description Kinds of call, such as `failed` or `bad_input`, with commas between them. A call must be of all of them. */
                only?: string;
                /** @description Where the input broke the schema: a JSON pointer with `*` for each array index, or `#` for the whole input. */
                field?: string | null;
                /** @description The schema keyword that it broke. */
                keyword?: string | null;
                /** @description Text in the tool's name or the error's type, message or causes, in any case. */
                q?: string | null;
                /** @description The shortest duration. With this or `max_ms`, calls that spanned a page freeze are left out. */
                min_ms?: number | null;
                /** @description The longest duration, excluded. */
                max_ms?: number | null;
                /** @description The start, included: a time ago (`15m`, `7d`) or a time (`2026-01-31T09:00:00Z`). By default a day before the end. */
                since?: string | null;
                /** @description The end, excluded, in the same forms. By default there is none. */
                until?: string | null;
                app?: string | null;
                environment?: string | null;
                release?: string | null;
                device?: ("glasses" | "mobile" | "desktop" | "server" | "other") | null;
                /** @description A whole tag, such as `de-DE`, in any case. */
                language?: string | null;
                client?: (("chatgpt" | "claude" | "meta_ai" | "brave" | "edge" | "opera" | "samsung" | "firefox" | "chrome" | "safari") | "other") | null;
                /** @description The id that the app gave `setUser`. It finds only calls that are still stored. */
                user?: string | null;
                tool?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description How many calls match. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Counted"];
                };
            };
            /** @description Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    find_id: {
        parameters: {
            query: {
                /** @description A trace, span, session or user id, the first six or more characters of a trace or session id, or a `traceparent`. */
                q: string;
                /** @description The start, included: a time ago (`15m`, `7d`) or a time (`2026-01-31T09:00:00Z`). By default a day before the end. */
                since?: string | null;
                /** @description The end, excluded, in the same forms. By default there is none. */
                until?: string | null;
                app?: string | null;
                environment?: string | null;
                release?: string | null;
                device?: ("glasses" | "mobile" | "desktop" | "server" | "other") | null;
                /** @description A whole tag, such as `de-DE`, in any case. */
                language?: string | null;
                client?: (("chatgpt" | "claude" | "meta_ai" | "brave" | "edge" | "opera" | "samsung" | "firefox" | "chrome" | "safari") | "other") | null;
                /** @description The id that the app gave `setUser`. It finds only calls that are still stored. */
                user?: string | null;
                tool?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Matches"];
                };
            };
            /** @description Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    get_trace: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                trace_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Trace"];
                };
            };
            /** @description Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_sessions: {
        parameters: {
            query: {
                /** @description The id that the app gave `setUser`. */
                user: string;
                limit?: number;
                /** @description The start, included: a time ago (`15m`, `7d`) or a time (`2026-01-31T09:00:00Z`). By default a day before the end. */
                since?: string | null;
                /** @description The end, excluded, in the same forms. By default there is none. */
                until?: string | null;
                app?: string | null;
                environment?: string | null;
                release?: string | null;
                device?: ("glasses" | "mobile" | "desktop" | "server" | "other") | null;
                /** @description A whole tag, such as `de-DE`, in any case. */
                language?: string | null;
                client?: (("chatgpt" | "claude" | "meta_ai" | "brave" | "edge" | "opera" | "samsung" | "firefox" | "chrome" | "safari") | "other") | null;
                tool?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["VisitList"];
                };
            };
            /** @description Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    get_session: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                session: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Session"];
                };
            };
            /** @description Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_tools: {
        parameters: {
            query?: {
                /** @description The start, included: a time ago (`15m`, `7d`) or a time (`2026-01-31T09:00:00Z`). By default a day before the end. */
                since?: string | null;
                /** @description The end, excluded, in the same forms. By default there is none. */
                until?: string | null;
                app?: string | null;
                environment?: string | null;
                release?: string | null;
                device?: ("glasses" | "mobile" | "desktop" | "server" | "other") | null;
                /** @description A whole tag, such as `de-DE`, in any case. */
                language?: string | null;
                client?: (("chatgpt" | "claude" | "meta_ai" | "brave" | "edge" | "opera" | "samsung" | "firefox" | "chrome" | "safari") | "other") | null;
                /** @description The id that the app gave `setUser`. It finds only calls that are still stored. */
                user?: string | null;
                tool?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ToolList"];
                };
            };
            /** @description Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    get_tool: {
        parameters: {
            query: {
                app: string;
                tool: string;
                /** @description The start, included: a time ago (`15m`, `7d`) or a time (`2026-01-31T09:00:00Z`). By default a day before the end. */
                since?: string | null;
                /** @description The end, excluded, in the same forms. By default there is none. */
                until?: string | null;
                environment?: string | null;
                release?: string | null;
                device?: ("glasses" | "mobile" | "desktop" | "server" | "other") | null;
                /** @description A whole tag, such as `de-DE`, in any case. */
                language?: string | null;
                client?: (("chatgpt" | "claude" | "meta_ai" | "brave" | "edge" | "opera" | "samsung" | "firefox" | "chrome" | "safari") | "other") | null;
                /** @description The id that the app gave `setUser`. It finds only calls that are still stored. */
                user?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ToolDetail"];
                };
            };
            /** @description Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_findings: {
        parameters: {
            query?: {
                /** @description The start, included: a time ago (`15m`, `7d`) or a time (`2026-01-31T09:00:00Z`). By default a day before the end. */
                since?: string | null;
                /** @description The end, excluded, in the same forms. By default there is none. */
                until?: string | null;
                app?: string | null;
                environment?: string | null;
                release?: string | null;
                device?: ("glasses" | "mobile" | "desktop" | "server" | "other") | null;
                /** @description A whole tag, such as `de-DE`, in any case. */
                language?: string | null;
                client?: (("chatgpt" | "claude" | "meta_ai" | "brave" | "edge" | "opera" | "samsung" | "firefox" | "chrome" | "safari") | "other") | null;
                /** @description The id that the app gave `setUser`. It finds only calls that are still stored. */
                user?: string | null;
                tool?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["FindingList"];
                };
            };
            /** @description Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    get_series: {
        parameters: {
            query?: {
                /** @description `false` is quicker, and leaves the percentiles null. */
                latency?: boolean | null;
                /** @description The start, included: a time ago (`15m`, `7d`) or a time (`2026-01-31T09:00:00Z`). By default a day before the end. */
                since?: string | null;
                /** @description The end, excluded, in the same forms. By default there is none. */
                until?: string | null;
                app?: string | null;
                environment?: string | null;
                release?: string | null;
                device?: ("glasses" | "mobile" | "desktop" | "server" | "other") | null;
                /** @description A whole tag, such as `de-DE`, in any case. */
                language?: string | null;
                client?: (("chatgpt" | "claude" | "meta_ai" | "brave" | "edge" | "opera" | "samsung" | "firefox" | "chrome" | "safari") | "other") | null;
                /** @description The id that the app gave `setUser`. It finds only calls that are still stored. */
                user?: string | null;
                tool?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Series"];
                };
            };
            /** @description Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    count_visits: {
        parameters: {
            query?: {
                /** @description The start, included: a time ago (`15m`, `7d`) or a time (`2026-01-31T09:00:00Z`). By default a day before the end. */
                since?: string | null;
                /** @description The end, excluded, in the same forms. By default there is none. */
                until?: string | null;
                app?: string | null;
                environment?: string | null;
                release?: string | null;
                device?: ("glasses" | "mobile" | "desktop" | "server" | "other") | null;
                /** @description A whole tag, such as `de-DE`, in any case. */
                language?: string | null;
                client?: (("chatgpt" | "claude" | "meta_ai" | "brave" | "edge" | "opera" | "samsung" | "firefox" | "chrome" | "safari") | "other") | null;
                /** @description The id that the app gave `setUser`. It finds only calls that are still stored. */
                user?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Sessions by how far they came. One with no host can still have tools and calls, through `wrap`. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Visits"];
                };
            };
            /** @description Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_alerts: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AlertList"];
                };
            };
            /** @description Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_incidents: {
        parameters: {
            query?: {
                limit?: number;
                /** @description The start, included: a time ago (`15m`, `7d`) or a time (`2026-01-31T09:00:00Z`). By default a day before the end. */
                since?: string | null;
                /** @description The end, excluded, in the same forms. By default there is none. */
                until?: string | null;
                app?: string | null;
                environment?: string | null;
                release?: string | null;
                device?: ("glasses" | "mobile" | "desktop" | "server" | "other") | null;
                /** @description A whole tag, such as `de-DE`, in any case. */
                language?: string | null;
                client?: (("chatgpt" | "claude" | "meta_ai" | "brave" | "edge" | "opera" | "samsung" | "firefox" | "chrome" | "safari") | "other") | null;
                /** @description The id that the app gave `setUser`. It finds only calls that are still stored. */
                user?: string | null;
                tool?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["IncidentList"];
                };
            };
            /** @description Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_silences: {
        parameters: {
            query?: {
                app?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SilenceList"];
                };
            };
            /** @description Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    create_silence: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewSilence"];
            };
        };
        responses: {
            /** @description A silence, as it is stored and as the API gives it. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SavedSilence"];
                };
            };
            /** @description Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    end_silence: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description A silence, as it is stored and as the API gives it. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SavedSilence"];
                };
            };
            /** @description Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_apps: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The apps that have sent data, and what a page needs in order to send some. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Apps"];
                };
            };
            /** @description Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_choices: {
        parameters: {
            query?: {
                /** @description The start, included: a time ago (`15m`, `7d`) or a time (`2026-01-31T09:00:00Z`). By default a day before the end. */
                since?: string | null;
                /** @description The end, excluded, in the same forms. By default there is none. */
                until?: string | null;
                app?: string | null;
                environment?: string | null;
                release?: string | null;
                device?: ("glasses" | "mobile" | "desktop" | "server" | "other") | null;
                /** @description A whole tag, such as `de-DE`, in any case. */
                language?: string | null;
                client?: (("chatgpt" | "claude" | "meta_ai" | "brave" | "edge" | "opera" | "samsung" | "firefox" | "chrome" | "safari") | "other") | null;
                /** @description The id that the app gave `setUser`. It finds only calls that are still stored. */
                user?: string | null;
                tool?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The values that the filters can take in a range, up to 200 of each. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Choices"];
                };
            };
            /** @description Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    get_status: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description How the collector is doing, and what a page needs in order to send data. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Status"];
                };
            };
            /** @description Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_errors: {
        parameters: {
            query?: {
                /** @description One outcome, or several with commas between them. By default all but `cancelled` and `abandoned`. */
                outcome?: string;
                /** @description `open`, `resolved`, `ignored` or `regressed`, or several with commas between them. By default all. */
                status?: string;
                limit?: number;
                /** @description Text in the tool's name or the error's type, message or causes, in any case. It searches the stored calls. */
                q?: string | null;
                /** @description `visits_ended` puts first the errors that were most often a visit's last call. */
                sort?: "calls" | "visits_ended" | null;
                /** @description The `next` of the page before, which was asked for with the same filters. */
                cursor?: string | null;
                /** @description The start, included: a time ago (`15m`, `7d`) or a time (`2026-01-31T09:00:00Z`). By default a day before the end. */
                since?: string | null;
                /** @description The end, excluded, in the same forms. By default there is none. */
                until?: string | null;
                app?: string | null;
                environment?: string | null;
                release?: string | null;
                device?: ("glasses" | "mobile" | "desktop" | "server" | "other") | null;
                /** @description A whole tag, such as `de-DE`, in any case. */
                language?: string | null;
                client?: (("chatgpt" | "claude" | "meta_ai" | "brave" | "edge" | "opera" | "samsung" | "firefox" | "chrome" | "safari") | "other") | null;
                /** @description The id that the app gave `setUser`. It finds only calls that are still stored. */
                user?: string | null;
                tool?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description A page of error groups. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorList"];
                };
            };
            /** @description Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    get_error: {
        parameters: {
            query?: {
                /** @description The start, included: a time ago (`15m`, `7d`) or a time (`2026-01-31T09:00:00Z`). By default a day before the end. */
                since?: string | null;
                /** @description The end, excluded, in the same forms. By default there is none. */
                until?: string | null;
                app?: string | null;
                environment?: string | null;
                release?: string | null;
                device?: ("glasses" | "mobile" | "desktop" | "server" | "other") | null;
                /** @description A whole tag, such as `de-DE`, in any case. */
                language?: string | null;
                client?: (("chatgpt" | "claude" | "meta_ai" | "brave" | "edge" | "opera" | "samsung" | "firefox" | "chrome" | "safari") | "other") | null;
                /** @description The id that the app gave `setUser`. It finds only calls that are still stored. */
                user?: string | null;
                tool?: string | null;
            };
            header?: never;
            path: {
                /** @description The error group's 16 hex digits. */
                group: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description One error group in depth. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorDetail"];
                    "text/markdown": unknown;
                };
            };
            /** @description Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    set_error_status: {
        parameters: {
            query?: {
                /** @description Needed only where several apps have an error with this id. */
                app?: string | null;
            };
            header?: never;
            path: {
                /** @description The error group's 16 hex digits. */
                group: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewStatus"];
            };
        };
        responses: {
            /** @description An error group's status, and how it came by it. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SavedStatus"];
                };
            };
            /** @description Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_budgets: {
        parameters: {
            query?: {
                /** @description The start, included: a time ago (`15m`, `7d`) or a time (`2026-01-31T09:00:00Z`). By default 30 days before the end. */
                since?: string | null;
                limit?: number;
                /** @description The end, excluded, in the same forms. By default there is none. */
                until?: string | null;
                app?: string | null;
                environment?: string | null;
                release?: string | null;
                device?: ("glasses" | "mobile" | "desktop" | "server" | "other") | null;
                /** @description A whole tag, such as `de-DE`, in any case. */
                language?: string | null;
                client?: (("chatgpt" | "claude" | "meta_ai" | "brave" | "edge" | "opera" | "samsung" | "firefox" | "chrome" | "safari") | "other") | null;
                /** @description The id that the app gave `setUser`. It finds only calls that are still stored. */
                user?: string | null;
                tool?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["BudgetList"];
                };
            };
            /** @description Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_goals: {
        parameters: {
            query?: {
                /** @description The start, included: a time ago (`15m`, `7d`) or a time (`2026-01-31T09:00:00Z`). By default a day before the end. */
                since?: string | null;
                /** @description The end, excluded, in the same forms. By default there is none. */
                until?: string | null;
                app?: string | null;
                environment?: string | null;
                release?: string | null;
                device?: ("glasses" | "mobile" | "desktop" | "server" | "other") | null;
                /** @description A whole tag, such as `de-DE`, in any case. */
                language?: string | null;
                client?: (("chatgpt" | "claude" | "meta_ai" | "brave" | "edge" | "opera" | "samsung" | "firefox" | "chrome" | "safari") | "other") | null;
                /** @description The id that the app gave `setUser`. It finds only calls that are still stored. */
                user?: string | null;
                tool?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["GoalList"];
                };
            };
            /** @description Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_paths: {
        parameters: {
            query?: {
                /** @description The start, included: a time ago (`15m`, `7d`) or a time (`2026-01-31T09:00:00Z`). By default a day before the end. */
                since?: string | null;
                /** @description The end, excluded, in the same forms. By default there is none. */
                until?: string | null;
                app?: string | null;
                environment?: string | null;
                release?: string | null;
                device?: ("glasses" | "mobile" | "desktop" | "server" | "other") | null;
                /** @description A whole tag, such as `de-DE`, in any case. */
                language?: string | null;
                client?: (("chatgpt" | "claude" | "meta_ai" | "brave" | "edge" | "opera" | "samsung" | "firefox" | "chrome" | "safari") | "other") | null;
                /** @description The id that the app gave `setUser`. It finds only calls that are still stored. */
                user?: string | null;
                tool?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description The ways that visits took. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Paths"];
                };
            };
            /** @description Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_releases: {
        parameters: {
            query?: {
                limit?: number;
                /** @description The release to compare with, in place of the one that each replaced. */
                against?: string | null;
                /** @description The start, included: a time ago (`15m`, `7d`) or a time (`2026-01-31T09:00:00Z`). By default a day before the end. */
                since?: string | null;
                /** @description The end, excluded, in the same forms. By default there is none. */
                until?: string | null;
                app?: string | null;
                environment?: string | null;
                release?: string | null;
                device?: ("glasses" | "mobile" | "desktop" | "server" | "other") | null;
                /** @description A whole tag, such as `de-DE`, in any case. */
                language?: string | null;
                client?: (("chatgpt" | "claude" | "meta_ai" | "brave" | "edge" | "opera" | "samsung" | "firefox" | "chrome" | "safari") | "other") | null;
                /** @description The id that the app gave `setUser`. It finds only calls that are still stored. */
                user?: string | null;
                tool?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ReleaseList"];
                };
            };
            /** @description Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    list_source_maps: {
        parameters: {
            query: {
                app: string;
                release: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SourceMapList"];
                };
            };
            /** @description Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    put_source_map: {
        parameters: {
            query: {
                app: string;
                release: string;
                /** @description The path of the built script that the map describes. */
                file: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "text/plain; charset=utf-8": unknown;
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Uploaded"];
                };
            };
            /** @description Why a request failed: 400 for a bad, repeated or unknown parameter, 403, 404, 413, 415, or 503 when ClickHouse does not answer. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Failure"];
                };
            };
        };
    };
    get_openapi: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": unknown;
                };
            };
        };
    };
}
