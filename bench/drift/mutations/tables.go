package main

// ledger is a generated page with labelled values and a table, whose first column is the key. It has three tasks.
type ledger struct {
	name, title, summary, heading, done string
	values, columns, actions            []thing
}

func ledgers() []ledger {
	state := oneOf("Open", "Pending", "On hold", "Cleared")
	return []ledger{
		{
			"orders", "Order management", "Overview", "Recent orders", "The order was cancelled",
			[]thing{value("Revenue", money), value("Open orders", count), value("Last updated", date).idle()},
			[]thing{column("Order number", code("", "")), column("Customer", company), column("Status", state).idle(), column("Total", money)},
			[]thing{action("Edit").idle(), action("Cancel")},
		},
		{
			"staff", "Human resources", "Summary", "Employees", "The account was switched off",
			[]thing{value("Headcount", count), value("Manager", person), value("Office", city).idle()},
			[]thing{column("Employee ID", code("E", "")), column("Department", oneOf("Sales", "Legal", "Finance", "Design")), column("Hire date", date), column("Phone", phone).idle()},
			[]thing{action("Deactivate"), action("Edit").idle()},
		},
		{
			"stock", "Stock control", "Key figures", "Items in stock", "More is on order",
			[]thing{value("Stock value", money), value("Warehouse", city).idle(), value("Next delivery", date)},
			[]thing{column("SKU", code("SK-", "")), column("Supplier", company).idle(), column("Quantity", count), column("Unit price", money)},
			[]thing{action("Reorder"), action("Archive").idle()},
		},
		{
			"shipments", "Logistics", "Overview", "Shipments", "",
			[]thing{value("Carrier", company), value("In transit", count), value("Last updated", date).idle()},
			[]thing{column("Tracking number", code("TR", "")), column("Destination", city), column("Weight", count).idle(), column("Delivery date", date)},
			[]thing{link("View"), action("Archive").idle()},
		},
		{
			"expenses", "Expense claims", "Summary", "Waiting for approval", "The claim was signed off",
			[]thing{value("Budget", money).idle(), value("Balance", money), value("Due date", date)},
			[]thing{column("Reference", code("X-", "")), column("Submitted by", person), column("Category", oneOf("Travel", "Meals", "Books")).idle(), column("Amount", money)},
			[]thing{action("Approve"), action("Reject").idle()},
		},
		{
			"loans", "Library account", "Membership", "Borrowed books", "The loan runs for longer",
			[]thing{value("Member number", code("M", "")), value("Expiry date", date), value("Fees", money).idle()},
			[]thing{column("Barcode", code("", "")), column("Author", person), column("Due date", date), column("Branch", city).idle()},
			[]thing{action("Return").idle(), action("Renew")},
		},
		{
			"devices", "Network", "Key figures", "Devices", "",
			[]thing{value("Active alerts", count), value("Region", city).idle(), value("Administrator", person)},
			[]thing{column("Serial number", code("SN", "")), column("Location", city), column("Status", state), column("Last seen", date).idle()},
			[]thing{action("Restart").idle(), link("Details")},
		},
	}
}
