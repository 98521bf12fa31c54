<!-- Written by Toolwatch at every start. -->
<clickhouse>
    <users_config>users.xml</users_config>
    <max_server_memory_usage>{memory}</max_server_memory_usage>
    <mark_cache_size>67108864</mark_cache_size>
    <index_mark_cache_size>33554432</index_mark_cache_size>
    <background_pool_size>4</background_pool_size>
    <background_merges_mutations_concurrency_ratio>8</background_merges_mutations_concurrency_ratio>
    <background_distributed_schedule_pool_size>2</background_distributed_schedule_pool_size>
    <merge_tree>
        <!-- Parts that were merged or erased leave the disk soon. Merges are fsynced, so this is safe. -->
        <old_parts_lifetime>10</old_parts_lifetime>
        <!-- No query here gains from column statistics what they cost each merge. -->
        <materialize_statistics_on_merge>0</materialize_statistics_on_merge>
    </merge_tree>
</clickhouse>
