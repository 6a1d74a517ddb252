# SPDX-License-Identifier: GPL-2.0-only
# Alerts on what "blklat metrics" writes. Add this file to Prometheus's
# rule_files. They assume that it runs at least every five minutes.
groups:
  - name: blklat
    rules:
      - alert: BlklatLinkDegraded
        expr: blklat_link_verdict{verdict="degraded"} == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} has a slower link than it should"
          description: 'Run "blklat link {{ $labels.device }}" for the cause and the remedy.'

      # Errors come in bursts, so one such verdict in a while is enough.
      - alert: BlklatLinkUnstable
        expr: max_over_time(blklat_link_verdict{verdict="unstable"}[15m]) == 1
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} has an unstable link"
          description: 'Run "blklat link {{ $labels.device }}" for the cause and the remedy.'

      - alert: BlklatLinkDown
        expr: blklat_link_verdict{verdict="down"} == 1
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} does not answer"
          description: 'Run "blklat link {{ $labels.device }}" for the cause and the remedy.'

      # This also finds a link that a lost setting has slowed, which is not
      # degraded. The day's best still works if the host was off 24 hours ago.
      - alert: BlklatLinkSlowerThanYesterday
        expr: >-
          blklat_link_wire_bytes_per_second
          < 0.95 * max_over_time(blklat_link_wire_bytes_per_second[1d])
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} has a slower link than in the last day"
          description: 'It now carries {{ $value | humanize }}B/s. Run "blklat link {{ $labels.device }}".'

      - alert: BlklatLinkErrors
        expr: increase(blklat_link_errors_total{kind="uncorrected"}[1h]) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} had uncorrected PCIe errors in the last hour"
          description: 'Run "blklat link {{ $labels.device }}".'

      # Most machines count no link errors, and only latch a bit for each kind.
      - alert: BlklatLinkErrorLatched
        expr: >-
          blklat_link_errors_latched > min_over_time(blklat_link_errors_latched[1h])
          and blklat_link_errors_counted == 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} latched a new PCIe error in the last hour"
          description: 'Run "blklat check {{ $labels.device }}".'

      # A healthy SD card or sleeping disk stalls now and then.
      - alert: BlklatStalls
        expr: increase(blklat_stalls_total[1h]) > 5
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} keeps stalling"
          description: 'Run "sudo blklat check {{ $labels.device }}".'

      - alert: BlklatRequestStuck
        expr: blklat_oldest_stuck_seconds > 20
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} has a request that does not complete"
          description: 'Run "sudo blklat events {{ $labels.device }}".'

      - alert: BlklatRequestErrors
        expr: sum without (op) (increase(blklat_errors_total[1h])) > 0
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} failed requests in the last hour"
          description: 'Run "sudo blklat events {{ $labels.device }}".'

      - alert: BlklatRequestTimeouts
        expr: sum without (op) (increase(blklat_timeouts_total[1h])) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} had requests time out in the last hour"
          description: 'Run "sudo blklat check {{ $labels.device }}".'

      # One retry, or two, is chance. Those behind an NVMe reset are its doing.
      - alert: BlklatRequestRetries
        expr: >-
          sum without (op) (increase(blklat_retries_total[1h])) > 2.5
          unless increase(blklat_resets_total[1h]) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} keeps failing requests that a retry cures"
          description: 'Run "sudo blklat check {{ $labels.device }}".'

      # increase() extrapolates, so that one can read as a little more.
      - alert: BlklatResets
        expr: increase(blklat_resets_total[1h]) > 1.5
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} keeps being reset"
          description: 'Run "sudo blklat check {{ $labels.device }}".'

      - alert: BlklatDiskDrops
        expr: increase(blklat_drops_total[1h]) > 1.5
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} keeps dropping off"
          description: 'Run "sudo blklat check {{ $labels.device }}".'

      # node_exporter serves the last file for ever, and it would look fine.
      - alert: BlklatMetricsStale
        expr: time() - blklat_reading_timestamp_seconds > 900
        labels:
          severity: warning
        annotations:
          summary: "blklat's metrics on {{ $labels.instance }} are old"
          description: 'Run "blklat metrics" there to see why it fails, and check its timer.'
