package main

// form is a generated page with a write flow.
type form struct {
	name, title, done string
	sections          []section
	submit            thing
}

type section struct {
	Heading string
	Things  []thing
}

func under(heading string, things ...thing) section { return section{heading, things} }

// twin is a section whose labels another one has too.
func twin(heading string, things ...thing) section {
	for i := range things {
		things[i] = things[i].in(heading)
	}
	return section{heading, things}
}

func forms() []form {
	return []form{
		{"leave", "Request leave", "Your request was sent", []section{
			under("Absence", text("Employee", person), choice("Leave type", "Annual", "Sick", "Parental"), text("Start date", date), text("End date", date).idle()),
			under("Handover", text("Deputy", person).idle(), area("Reason"), check("Notify my manager")),
		}, submit("Submit request")},
		{"order", "Checkout", "Thank you for your order", []section{
			twin("Billing address", text("Street", street).idle(), text("Postcode", code("", "")).idle()),
			twin("Shipping address", text("Street", street), text("Postcode", code("", ""))),
			under("Delivery", choice("Shipping method", "Standard", "Express", "Overnight"), check("Gift wrap").idle()),
		}, submit("Place order")},
		{"patient", "Register a patient", "The patient was registered", []section{
			under("Personal details", text("Last name", oneOf("Okafor", "Lindqvist", "Novak", "Haddad")), text("First name", oneOf("Ada", "Bruno", "Dara", "Farid")), text("Date of birth", date)),
			under("Contact", text("Phone", phone), text("Email", email).idle(), check("Send reminders")),
		}, submit("Register")},
		{"ticket", "New support ticket", "The ticket was opened", []section{
			under("Problem", text("Subject", subject), choice("Priority", "Low", "Normal", "High"), choice("Category", "Hardware", "Software", "Network").idle(), area("Description")),
		}, submit("Create ticket")},
		{"invoice", "Enter an invoice", "The invoice was booked", []section{
			under("Invoice details", choice("Vendor", company.options...), text("Invoice number", code("INV-", "")), text("Amount", figure)),
			under("Payment", text("Due date", date), text("Cost centre", code("CC", "")).idle(), check("Recurring").idle()),
		}, submit("Save")},
		{"product", "Add a product", "The product is in the catalogue", []section{
			under("Basics", text("Product name", oneOf("Oak shelf", "Steel hinge", "Linen blind")), text("SKU", code("SK-", "")).idle(), text("Price", figure)),
			under("Inventory", text("Quantity", figure), choice("Warehouse", city.options...).idle(), check("Visible in shop")),
		}, submit("Add product")},
		{"room", "Book a room", "The room is yours", []section{
			under("Meeting", text("Organiser", person), choice("Room", "Atlas", "Borealis", "Cascade"), text("Number of attendees", figure), check("Catering required"), area("Notes").idle()),
		}, submit("Book")},
		{"transfer", "Make a transfer", "The transfer is on its way", []section{
			twin("Sender", text("Account holder", person).idle(), text("Account number", code("40", "")).idle()),
			twin("Recipient", text("Account holder", person), text("Account number", code("77", ""))),
			under("Payment", text("Amount", figure), text("Reference", code("RF", ""))),
		}, submit("Send")},
		{"vehicle", "Log a service", "The service was logged", []section{
			under("Vehicle", text("Registration number", code("KX", "")), text("Mileage", code("", ""))),
			under("Work done", choice("Service type", "Oil change", "Brakes", "Tyres"), text("Technician", person).idle(), area("Comments"), check("Under warranty").idle()),
		}, submit("Save entry")},
		{"course", "Enrol a student", "The student is enrolled", []section{
			under("Student", text("Student ID", code("S", "")), text("Email", email)),
			under("Studies", choice("Course", "Algebra", "Botany", "Ceramics"), choice("Semester", "Spring", "Autumn").idle(), check("I accept the terms")),
		}, submit("Enrol")},
		{"server", "Add a server", "The server was added", []section{
			under("Connection", text("Host name", code("node", ".internal")), text("Port", code("", "")).idle(), text("Timeout", figure)),
			under("Options", choice("Environment", "Production", "Staging", "Development"), check("Enable monitoring"), check("Use TLS").idle()),
		}, submit("Apply")},
		{"claim", "Report a claim", "We have received the claim", []section{
			under("Policy", text("Policy number", code("PN-", "")), text("Company", company).idle()),
			under("Incident", text("City", city), choice("Country", "Denmark", "Italy", "Ireland"), text("Estimated cost", figure), check("Police informed").idle()),
		}, submit("Submit")},
	}
}
