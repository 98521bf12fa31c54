<!-- Written by Toolwatch at every start. -->
<clickhouse>
    <profiles>
        <default>
            <max_memory_usage>{query_memory}</max_memory_usage>
        </default>
        <reader>
            <max_memory_usage>{query_memory}</max_memory_usage>
            <readonly>1</readonly>
        </reader>
    </profiles>
    <users>
        <!-- The engine's own session, which cannot have a password. It may only open the port. -->
        <default>
            <password></password>
            <profile>default</profile>
            <grants><query>GRANT SYSTEM LISTEN ON *.*</query></grants>
        </default>
        <toolwatch>
            <password_sha256_hex>{writer}</password_sha256_hex>
            <profile>default</profile>
            <access_management>1</access_management>
        </toolwatch>
        <reader>
            <password_sha256_hex>{reader}</password_sha256_hex>
            <profile>reader</profile>
            <grants>
                <query>GRANT SELECT ON toolwatch.*</query>
                <query>GRANT SELECT ON system.parts</query>
                <query>GRANT SELECT ON system.mutations</query>
            </grants>
        </reader>
    </users>
</clickhouse>
