# Every target installs what it needs. Only Go, make and a package manager are assumed.

GOLANGCI_VERSION := v2.15.0
CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/rote
GOLANGCI := $(CACHE)/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint
# The tests mostly wait for browsers and timers, so more run at once than there are cores.
TEST := go test -count=1 -p 2 -timeout 40m
# Most tests with a browser vary only the page, and under the race detector would take the same paths again.
# These take the ones where goroutines meet: the gate, tabs, frames, downloads, approvers, sessions, workers.
RACING := ReplayAndOnlyOnce/^[fs].*https|DuringTheNextStep|SocketsMessages|DialogsTabs|Downloads|AnotherOrigin|SpinningPage|SeveralWrites|Withdraws
RACING := $(RACING)|FollowsTheConfirmation|KeptAsItRotates|AskedForACode|AddsCredentials|WithoutTheJournal|DivideTheWork|ShutdownFinishes|WatchesTwoWrites|KeepsItsContract
RACING := $(RACING)|ReadWhileItsStepGoesOn|AnAuthorDrivesABrowser|AnIdleBrowserCloses|APersonRecordsAWrite
BROWSING := ./engine ./internal/app
# These start no goroutines, so the detector would only slow them.
SERIAL := ./engine/internal/shape ./engine/internal/extract ./engine/internal/match ./internal/sheet ./internal/contract ./internal/manual ./internal/playwright
# Their cuts take the engine's paths again, with a browser.
CUTS := ./bench/drift/...
# The detector makes the coding of pictures many times slower.
RACE := $(TEST) -race '-gcflags=image/...=-race=false'

.PHONY: demo run build setup test race lint lint-scripts check-deploy generate verify pictures fuzz bench bench-apps bench-drift bench-faults bench-learn bench-rows bench-scale

demo: setup ## Serve Rote and a sample portal, with three flows to review
	bin/rote-server --demo

run: setup ## Serve an empty Rote
	bin/rote-server

build: ## Build bin/rote and bin/rote-server
	CGO_ENABLED=0 go build -o bin/rote ./cmd/rote
	CGO_ENABLED=0 go build -o bin/rote-server ./cmd/server

setup: build ## Install the Playwright driver, Chromium and Postgres if they are missing
	bin/rote doctor --fix

test: setup node_modules ## Run all tests, with a real browser and a real Postgres; needs Node.js 20
ifdef WITH_RACE # what `make race` takes is run only there
	$(TEST) -parallel 8 $(CUTS) $(SERIAL)
	$(TEST) -parallel 8 -skip '$(RACING)' $(BROWSING)
	$(MAKE) race
else
	$(TEST) -parallel 8 ./...
endif

race: setup node_modules ## Run the tests under the race detector, which needs a C compiler
	$(RACE) -parallel 8 $(filter-out $(shell go list $(BROWSING) $(SERIAL) $(CUTS)),$(shell go list ./...))
	$(RACE) -parallel 6 -run '$(RACING)' $(BROWSING)

lint: $(GOLANGCI) ## Lint the Go code
	$(GOLANGCI) run --build-tags deploy

lint-scripts: node_modules ## Type-check and lint the TypeScript; needs Node.js 20
	npm run --silent check

check-deploy: setup ## Check the alert rules, with a real Prometheus too, the Grafana dashboard, the Helm chart and docker-compose.yml
	@scripts/deploy-tools.sh "$(CACHE)/deploy-tools"
	PATH="$(CACHE)/deploy-tools/bin:$$PATH" $(TEST) -parallel 8 -tags deploy ./deploy

generate: ## Rebuild the page scripts, the dashboard's templates and the settings reference
	go generate ./...

verify: ## Fail if generated files or go.mod are out of date
	@scripts/verify.sh

pictures: setup node_modules ## Take the README's pictures of the dashboard
	$(TEST) ./internal/app -run AsTheReadmeShows -pictures "$(CURDIR)/docs/pictures"

fuzz: ## Fuzz the write shapes and the readers of batch files and recordings, a minute each
	go test ./engine/internal/shape -run '^$$' -fuzz . -fuzztime 1m -fuzzminimizetime 100x
	go test ./internal/sheet -run '^$$' -fuzz . -fuzztime 1m -fuzzminimizetime 100x
	go test ./internal/importer -run '^$$' -fuzz . -fuzztime 1m -fuzzminimizetime 100x

bench: setup ## Time replays against hand-written Playwright scripts, and measure throughput and memory
	go run ./bench/apps -speed

bench-apps: setup ## Learn, approve and replay flows on real applications
	go run ./bench/apps

bench-drift: setup ## Replay flows on a redesigned portal, on mutated pages and on upgraded applications
	failed=0; for bench in drift/levels drift/mutations 'apps -upgrades'; do go run ./bench/$$bench || failed=1; done; exit $$failed

bench-faults: setup ## Send 500 writes and take a fleet through 2,000 runs under faults, and soak a server
	go run ./bench/faults

bench-learn: ## Have the model in ROTE_MODEL learn the real applications' tasks from goals; ONLY=REGEXP takes some
	@go run ./bench/apps -goals -only '$(value ONLY)' -check
	$(MAKE) setup
	go run ./bench/apps -goals -only '$(value ONLY)'

bench-rows: setup ## Time the reading of long tables against the loading of their pages
	go run ./bench/rows

bench-scale: setup ## Time the pages, the scheduler and the queue of a fleet of 10,000 flows and 1,000,000 runs
	go run ./bench/scale

$(GOLANGCI):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)

node_modules: package-lock.json
	npm ci --no-audit --no-fund
	@touch $@
