# SPDX-License-Identifier: GPL-2.0-only
# For "promtool test rules". A check with no exp_alerts expects silence.
rule_files: [../../prometheus/alerts.yml]
evaluation_interval: 1m

tests:
  - name: a link that stays degraded, and one that is only limited
    interval: 1m
    input_series:
      - series: blklat_link_verdict{instance="pi", device="sda", verdict="degraded"}
        values: 0x4 1x20 0x5
      - series: blklat_link_verdict{instance="pi", device="sdb", verdict="degraded"}
        values: 0x30
      - series: blklat_link_verdict{instance="pi", device="sdb", verdict="limited"}
        values: 1x30
    alert_rule_test:
      - eval_time: 14m
        alertname: BlklatLinkDegraded
      - eval_time: 15m
        alertname: BlklatLinkDegraded
        exp_alerts:
          - exp_labels: {instance: pi, device: sda, verdict: degraded, severity: warning}
            exp_annotations:
              summary: sda on pi has a slower link than it should
              description: Run "blklat link sda" for the cause and the remedy.
      - eval_time: 27m
        alertname: BlklatLinkDegraded

  - name: one unstable verdict
    interval: 1m
    input_series:
      - series: blklat_link_verdict{instance="pi", device="sda", verdict="unstable"}
        values: 0x4 1 0x30
    alert_rule_test:
      - eval_time: 4m
        alertname: BlklatLinkUnstable
      - eval_time: 15m
        alertname: BlklatLinkUnstable
        exp_alerts:
          - exp_labels: {instance: pi, device: sda, verdict: unstable, severity: warning}
            exp_annotations:
              summary: sda on pi has an unstable link
              description: Run "blklat link sda" for the cause and the remedy.
      - eval_time: 25m
        alertname: BlklatLinkUnstable

  - name: a link that goes down
    interval: 1m
    input_series:
      - series: blklat_link_verdict{instance="pi", device="sda", verdict="down"}
        values: 0x4 1
    alert_rule_test:
      - eval_time: 4m
        alertname: BlklatLinkDown
      - eval_time: 5m
        alertname: BlklatLinkDown
        exp_alerts:
          - exp_labels: {instance: pi, device: sda, verdict: down, severity: critical}
            exp_annotations:
              summary: sda on pi does not answer
              description: Run "blklat link sda" for the cause and the remedy.

  - name: Gen2 after a reboot, and Gen3 after one
    interval: 1m
    input_series:
      - series: blklat_link_wire_bytes_per_second{instance="pi", device="sda"}
        values: 984615384x59 _x10 500000000x1500
      - series: blklat_link_wire_bytes_per_second{instance="pi", device="sdb"}
        values: 500000000x59 _x10 984615384x1500
    alert_rule_test:
      - eval_time: 75m
        alertname: BlklatLinkSlowerThanYesterday
      - eval_time: 24h
        alertname: BlklatLinkSlowerThanYesterday
        exp_alerts:
          - exp_labels: {instance: pi, device: sda, severity: warning}
            exp_annotations:
              summary: sda on pi has a slower link than in the last day
              description: It now carries 500MB/s. Run "blklat link sda".
      - eval_time: 26h
        alertname: BlklatLinkSlowerThanYesterday

  - name: corrected link errors, then an uncorrected one
    interval: 1m
    input_series:
      - series: blklat_link_errors_total{instance="pi", device="sda", kind="corrected"}
        values: 0+1x20
      - series: blklat_link_errors_total{instance="pi", device="sda", kind="uncorrected"}
        values: 2x10 3x9
    alert_rule_test:
      - eval_time: 10m
        alertname: BlklatLinkErrors
      - eval_time: 20m
        alertname: BlklatLinkErrors
        exp_alerts:
          - exp_labels: {instance: pi, device: sda, kind: uncorrected, severity: warning}
            exp_annotations:
              summary: sda on pi had uncorrected PCIe errors in the last hour
              description: Run "blklat link sda".

  - name: a bit that is newly latched, and one that always was
    interval: 1m
    input_series:
      - series: blklat_link_errors_latched{instance="pi", device="sda"}
        values: 0x10 1x9
      - series: blklat_link_errors_latched{instance="pi", device="sdb"}
        values: 1x20
      - series: blklat_link_errors_counted{instance="pi", device="sda"}
        values: 0x20
      - series: blklat_link_errors_counted{instance="pi", device="sdb"}
        values: 0x20
    alert_rule_test:
      - eval_time: 10m
        alertname: BlklatLinkErrorLatched
      - eval_time: 20m
        alertname: BlklatLinkErrorLatched
        exp_alerts:
          - exp_labels: {instance: pi, device: sda, severity: warning}
            exp_annotations:
              summary: sda on pi latched a new PCIe error in the last hour
              description: Run "blklat check sda".

  - name: a stall every five minutes, and two in an hour
    interval: 1m
    input_series:
      - series: blklat_stalls_total{instance="pi", device="sda"}
        values: 0+0.2x60
      - series: blklat_stalls_total{instance="pi", device="sdb"}
        values: 90x20 91x20 92x20
    alert_rule_test:
      - eval_time: 10m
        alertname: BlklatStalls
      - eval_time: 1h
        alertname: BlklatStalls
        exp_alerts:
          - exp_labels: {instance: pi, device: sda, severity: warning}
            exp_annotations:
              summary: sda on pi keeps stalling
              description: Run "sudo blklat check sda".

  - name: two retries, then a third; and many behind a reset
    interval: 1m
    input_series:
      - series: blklat_retries_total{instance="pi", device="sda", op="read"}
        values: 0x70 2x40
      - series: blklat_retries_total{instance="pi", device="sda", op="write"}
        values: 0x90 1x20
      - series: blklat_retries_total{instance="pi", device="nvme0n1", op="read"}
        values: 0x70 32x40
      - series: blklat_resets_total{instance="pi", device="nvme0n1"}
        values: 0x70 1x40
    alert_rule_test:
      - eval_time: 80m
        alertname: BlklatRequestRetries
      - eval_time: 100m
        alertname: BlklatRequestRetries
        exp_alerts:
          - exp_labels: {instance: pi, device: sda, severity: warning}
            exp_annotations:
              summary: sda on pi keeps failing requests that a retry cures
              description: Run "sudo blklat check sda".

  - name: one of the resets, then another
    interval: 1m
    input_series:
      - series: blklat_resets_total{instance="pi", device="nvme0n1"}
        values: 4x70 5x20 6x20
    alert_rule_test:
      - eval_time: 80m
        alertname: BlklatResets
      - eval_time: 100m
        alertname: BlklatResets
        exp_alerts:
          - exp_labels: {instance: pi, device: nvme0n1, severity: warning}
            exp_annotations:
              summary: nvme0n1 on pi keeps being reset
              description: Run "sudo blklat check nvme0n1".

  - name: one of the drops, then another
    interval: 1m
    input_series:
      - series: blklat_drops_total{instance="pi", device="nvme0n1"}
        values: 4x70 5x20 6x20
    alert_rule_test:
      - eval_time: 80m
        alertname: BlklatDiskDrops
      - eval_time: 100m
        alertname: BlklatDiskDrops
        exp_alerts:
          - exp_labels: {instance: pi, device: nvme0n1, severity: critical}
            exp_annotations:
              summary: nvme0n1 on pi keeps dropping off
              description: Run "sudo blklat check nvme0n1".

  - name: a stuck request
    interval: 1m
    input_series:
      - series: blklat_oldest_stuck_seconds{instance="pi", device="sda"}
        values: 0 3 63 0
    alert_rule_test:
      - eval_time: 1m
        alertname: BlklatRequestStuck
      - eval_time: 2m
        alertname: BlklatRequestStuck
        exp_alerts:
          - exp_labels: {instance: pi, device: sda, severity: critical}
            exp_annotations:
              summary: sda on pi has a request that does not complete
              description: Run "sudo blklat events sda".
      - eval_time: 3m
        alertname: BlklatRequestStuck

  - name: old errors, a reload of the module, then a new error
    interval: 1m
    input_series:
      - series: blklat_errors_total{instance="pi", device="sda", op="read"}
        values: 7x9 0x9 1x70
      - series: blklat_errors_total{instance="pi", device="sda", op="write"}
        values: 0x90
    alert_rule_test:
      - eval_time: 15m
        alertname: BlklatRequestErrors
      - eval_time: 20m
        alertname: BlklatRequestErrors
        exp_alerts:
          - exp_labels: {instance: pi, device: sda, severity: critical}
            exp_annotations:
              summary: sda on pi failed requests in the last hour
              description: Run "sudo blklat events sda".
      - eval_time: 85m
        alertname: BlklatRequestErrors

  - name: a timeout
    interval: 1m
    input_series:
      - series: blklat_timeouts_total{instance="pi", device="sda", op="write"}
        values: 0x4 1x4
    alert_rule_test:
      - eval_time: 4m
        alertname: BlklatRequestTimeouts
      - eval_time: 6m
        alertname: BlklatRequestTimeouts
        exp_alerts:
          - exp_labels: {instance: pi, device: sda, severity: warning}
            exp_annotations:
              summary: sda on pi had requests time out in the last hour
              description: Run "sudo blklat check sda".

  - name: a file that is no longer written
    interval: 1m
    input_series:
      - series: blklat_reading_timestamp_seconds{instance="pi"}
        values: 0+60x20 1200x20
    alert_rule_test:
      - eval_time: 30m
        alertname: BlklatMetricsStale
      - eval_time: 40m
        alertname: BlklatMetricsStale
        exp_alerts:
          - exp_labels: {instance: pi, severity: warning}
            exp_annotations:
              summary: blklat's metrics on pi are old
              description: Run "blklat metrics" there to see why it fails, and check its timer.
