name: Refresh

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

concurrency: refresh

jobs:
  # This job runs third-party packages, so it has no write permission.
  refresh:
    runs-on: ubuntu-latest
    timeout-minutes: 300
    outputs:
      passed: ${{ steps.tasks.outputs.passed }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      # Ubuntu 26.04 runners have no conda with which xtask could install micromamba.
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
          generate-run-shell: false
      - name: Refresh the tables, then check them
        id: tasks
        run: |
          mkdir "$RUNNER_TEMP/result"
          summary=$RUNNER_TEMP/result/summary.md
          passed=true

          # Continues after a failure, so that the tables that did refresh are still proposed.
          run_task() {
            local outcome=passed log=$RUNNER_TEMP/log
            "$@" 2>&1 | tee "$log" || { outcome=FAILED; passed=false; }
            {
              echo "<details><summary><code>$*</code>: $outcome</summary>"
              printf '\n~~~\n%s\n~~~\n</details>\n\n' "$(tail -n 40 "$log" | cut -c -200)"
            } >> "$summary"
          }
          set -o pipefail
          echo "## Checks" > "$summary"
          run_task cargo xtask refresh
          run_task cargo xtask refresh wheels --extra-indexes
          run_task cargo test --quiet --package cudafit-core
          run_task cargo xtask verify plans --extra-indexes
          run_task cargo xtask verify trees
          run_task cargo xtask verify imports --newest 1
          run_task cargo xtask verify compile
          echo "passed=$passed" >> "$GITHUB_OUTPUT"

          git add data
          git diff --cached --binary > "$RUNNER_TEMP/result/data.patch"
          {
            printf '## Changes\n\n| Table | Rows added | Rows removed |\n|---|--:|--:|\n'
            git diff --cached --numstat | awk -F '\t' '{ print "| " $3 " | " $1 " | " $2 " |" }'
            printf '\n## Builds\n\n~~~diff\n'
            git diff --cached --unified=0 data/builds | sed -n '/^---/d; /^[-+]/p' | cut -c -140 | sed -n 1,150p
            echo '~~~'
          } >> "$summary"
          cat "$summary" >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        with:
          name: result
          path: ${{ runner.temp }}/result

  # The repository's settings must let Actions create pull requests.
  propose:
    needs: refresh
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    env:
      GH_TOKEN: ${{ github.token }}
      BRANCH: refresh-tables
      TITLE: Refresh the measured tables
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          name: result
          path: ${{ runner.temp }}
      - name: Open a pull request, or update the open one
        run: |
          test -s "$RUNNER_TEMP/data.patch" || exit 0
          git switch --create "$BRANCH"
          git apply --index --include='data/*' "$RUNNER_TEMP/data.patch"
          git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
            commit --message "$TITLE"
          git push --force origin "$BRANCH"
          if [ -n "$(gh pr list --head "$BRANCH" --json number --jq '.[].number')" ]; then
            gh pr edit "$BRANCH" --body-file "$RUNNER_TEMP/summary.md"
          else
            gh pr create --head "$BRANCH" --title "$TITLE" --body-file "$RUNNER_TEMP/summary.md"
          fi
      - name: Fail if any check failed
        if: needs.refresh.outputs.passed != 'true'
        run: exit 1
