<clickhouse>
    <profiles>
        <toolwatch_writer/>
        <toolwatch_reader>
            <readonly>1</readonly>
            <max_memory_usage>2000000000</max_memory_usage>
            <max_execution_time>60</max_execution_time>
            <constraints>
                <!-- Grafana's ClickHouse plugin sets this on every query. -->
                <max_execution_time>
                    <changeable_in_readonly/>
                </max_execution_time>
            </constraints>
        </toolwatch_reader>
    </profiles>
    <users>
        <default remove="remove"/>
        <toolwatch>
            <password from_env="CLICKHOUSE_WRITER_PASSWORD"/>
            <networks><ip>::/0</ip></networks>
            <profile>toolwatch_writer</profile>
            <grants>
                <query>GRANT ALL ON toolwatch.*</query>
                <query>GRANT TABLE ENGINE ON MergeTree, TABLE ENGINE ON ReplacingMergeTree, TABLE ENGINE ON AggregatingMergeTree</query>
            </grants>
        </toolwatch>
        <grafana>
            <password from_env="CLICKHOUSE_READER_PASSWORD"/>
            <networks><ip>::/0</ip></networks>
            <profile>toolwatch_reader</profile>
            <grants>
                <query>GRANT SELECT ON toolwatch.*</query>
            </grants>
        </grafana>
    </users>
</clickhouse>
