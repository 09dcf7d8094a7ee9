package main

// view is a page of a real application, and a task on it. mark.js reads the exported fields.
type view struct {
	app, name, path string
	// clicks are Playwright selectors that lead on from the path, and opens those of nodes to edit.
	opens, clicks []string
	// Within is a selector for the part of the page that has the things.
	Within   string
	Things   []thing
	Headings []string
	// Rows are the keys of the records that have the task's action.
	Rows []string
	list string
}

func views() []view {
	const tray = ".red-ui-tray"
	plain := sampler{}
	return []view{
		{app: "gitea", name: "profile", path: "/user/settings", Within: ".user-setting-content", Headings: []string{"Public Profile"}, Things: []thing{
			text("Full Name", person), area("Biography").idle(), text("Website", website), text("Location", city), check("Hide Activity from profile page"), submit("Update Profile"),
		}},
		{app: "gitea", name: "new-user", path: "/-/admin/users/new", Within: ".admin-setting-content", Headings: []string{"Create User Account"}, Things: []thing{
			text("Username", code("user", "")), text("Email Address", email), submit("Create User Account"),
		}},
		{app: "gitea", name: "milestones", path: "/acme/ledger/milestones", Within: ".page-content", Headings: []string{"Milestones"}, Rows: []string{"Spring", "Summer", "Autumn", "Winter"}, Things: []thing{
			action("Edit").idle(), action("Close"), action("Delete").idle(),
		}},
		{app: "gitea", name: "repositories", path: "/-/admin/repos", Within: ".admin-setting-content", Headings: []string{"Repository Management"}, list: "Repository Management", Things: []thing{
			column("Owner", plain), column("Watchers", count).idle(), column("Stars", count).idle(), column("Issues", count), column("Size", plain),
		}},
		{app: "gitea", name: "configuration", path: "/-/admin/config", Within: ".admin-setting-content", Headings: []string{"Server Configuration"}, Things: []thing{
			value("Site Title", plain), value("Gitea Version", plain).idle(), value("Server Domain", plain), value("Run Mode", plain),
		}},
		{app: "mlflow", name: "new-experiment", path: "/#/experiments", clicks: []string{`[data-testid=create-experiment-button]`}, Within: "[role=dialog]", Headings: []string{"Create Experiment"}, Things: []thing{
			text("Experiment Name", code("trial-", "")), text("Artifact Location", code("s3://bucket/", "")), submit("Create"),
		}},
		{app: "mlflow", name: "models", path: "/#/models", clicks: []string{`[role=dialog] button[aria-label=Close]`}, Within: "body", Headings: []string{"Registered Models"}, Things: []thing{
			column("Name", plain), column("Latest version", plain), column("Created by", plain).idle(), column("Last modified", plain),
		}},
		{app: "mlflow", name: "run", path: "/#/experiments/1/runs", clicks: []string{`a:has-text("wide-net")`}, Within: "body", Headings: []string{"About this run"}, Things: []thing{
			value("Status", plain), value("Experiment ID", plain).idle(), value("Run ID", plain), value("Duration", plain),
		}},
		{app: "node-red", name: "inject", path: "/", opens: []string{`g.red-ui-flow-node-group:has-text("Poll Boiler")`}, Within: tray, Headings: []string{"Edit inject node"}, Things: []thing{
			text("Name", subject), choice("Repeat").idle(), submit("Done"),
		}},
		{app: "node-red", name: "debug", path: "/", opens: []string{`g.red-ui-flow-node-group:has-text("Log Boiler")`}, Within: tray, Headings: []string{"Edit debug node"}, Things: []thing{
			check("system console"), text("Name", subject), submit("Done"),
		}},
		{app: "node-red", name: "information", path: "/", clicks: []string{`g.red-ui-flow-node-group:has-text("Convert Boiler")`}, Within: ".red-ui-sidebar-info", Headings: []string{"Global Configuration Nodes"}, Things: []thing{
			value("Node", plain), value("Type", plain),
		}},
	}
}
