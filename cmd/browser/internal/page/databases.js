// Reads and writes an origin's IndexedDB, in which some sites keep a login.
({
	done: (request) => new Promise((resolve, reject) => {
		request.onsuccess = request.oncomplete = () => resolve(request.result)
		request.onerror = request.onabort = request.onblocked = () => reject(request.error || new Error('the database is in use'))
	}),

	// read gives the JSON of each database by name. One that is large, or that holds
	// what JSON cannot, is left out, since a part of it could break its site.
	async read() {
		const mostRecords = 1000, mostText = 1 << 20
		const plain = (value) => value === null || ['string', 'number', 'boolean', 'undefined'].includes(typeof value) ||
			(Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype) && Object.values(value).every(plain)
		const found = {}
		for (const {name} of await indexedDB.databases()) {
			const db = await this.done(indexedDB.open(name))
			const stores = []
			for (const storeName of db.objectStoreNames) {
				const store = db.transaction(storeName).objectStore(storeName)
				const indexes = [...store.indexNames].map((each) => store.index(each)).map(({name, keyPath, unique, multiEntry}) => ({name, keyPath, unique, multiEntry}))
				const [keys, values] = await Promise.all([store.getAllKeys(null, mostRecords), store.getAll(null, mostRecords)].map(this.done))
				stores.push({name: storeName, keyPath: store.keyPath, autoIncrement: store.autoIncrement, indexes, keys, values})
			}
			db.close()
			try {
				const text = plain(stores) && stores.every((store) => store.keys.length < mostRecords) && JSON.stringify({version: db.version, stores})
				if (text && text.length < mostText) found[name] = text
			} catch {} // a value that holds itself
		}
		return found
	},

	// write takes what read gave, with null for a database that has gone.
	async write(changed) {
		for (const [name, text] of Object.entries(changed)) {
			if (text === null) {
				indexedDB.deleteDatabase(name)
				continue
			}
			const {version, stores} = JSON.parse(text)
			const opening = indexedDB.open(name, version)
			opening.onupgradeneeded = () => {
				for (const old of [...opening.result.objectStoreNames]) opening.result.deleteObjectStore(old)
				for (const store of stores) {
					const made = opening.result.createObjectStore(store.name, store)
					for (const index of store.indexes) made.createIndex(index.name, index.keyPath, index)
				}
			}
			const db = await this.done(opening)
			for (const {name, keyPath, keys, values} of stores) {
				const transaction = db.transaction(name, 'readwrite')
				const store = transaction.objectStore(name)
				store.clear()
				values.forEach((value, i) => store.put(value, keyPath === null ? keys[i] : undefined))
				await this.done(transaction)
			}
			db.close()
		}
	},
})
