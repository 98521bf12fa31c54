# The kinds of panel that the dashboards use.
stat:
  type: stat
  query: [table, 1]
  defaults: { color: { mode: thresholds }, noValue: "0" }
  options:
    reduceOptions: { calcs: [lastNotNull] }
    graphMode: none
    colorMode: value
    justifyMode: auto
    textMode: value
    orientation: auto
    wideLayout: true
    showPercentChange: false
    percentChangeColorMode: standard

lines:
  type: timeseries
  query: [timeseries, 0]
  defaults:
    min: 0
    color: { mode: palette-classic }
    custom: { drawStyle: line, showPoints: auto, thresholdsStyle: { mode: dashed } }
  options: &chart
    legend: { showLegend: true, displayMode: list, placement: bottom, calcs: [] }
    tooltip: { mode: multi, sort: desc }

# Stacked counts, from SQL that gives a time, a `series` and a value.
bars:
  type: timeseries
  query: [timeseries, 0]
  defaults:
    min: 0
    displayName: ${__field.labels.series}
    color: { mode: palette-classic }
    custom: { drawStyle: bars, fillOpacity: 80, lineWidth: 0, stacking: { mode: normal, group: A } }
  options: *chart

# One row for each column of the query.
heatmap:
  type: heatmap
  query: [timeseries, 0]
  defaults: {}
  options:
    calculate: false
    cellGap: 1
    showValue: never
    color: { mode: scheme, scheme: Oranges, fill: dark-orange, exponent: 0.5, steps: 64, reverse: false }
    filterValues: { le: 0.000001 }
    rowsFrame: { layout: unknown }
    yAxis: { axisPlacement: left }
    legend: { show: true }
    tooltip: { mode: single }
    exemplars: { color: red }

table:
  type: table
  query: [table, 1]
  defaults: {}
  options: { frameIndex: 0, showHeader: true, cellHeight: sm }

trace:
  type: traces
  query: [traces, 3]
  defaults: {}
  options: {}
