"""The ground floor: what any part may use. Import nothing here: students' processes load it."""
