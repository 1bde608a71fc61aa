// Command page_cache replays page requests through a least-recently-used cache.
package main

import (
	"container/list"
	"fmt"
	"strings"
)

// Page is a rendered page.
type Page struct {
	Path string
	Body string
}

// Cache keeps the most recently used pages, up to a fixed number.
type Cache struct {
	capacity     int
	order        *list.List
	entries      map[string]*list.Element
	hits, misses int
}

// NewCache returns an empty cache with room for capacity pages.
func NewCache(capacity int) *Cache {
	return &Cache{capacity: capacity, order: list.New(), entries: map[string]*list.Element{}}
}

// render builds the page for a path, which must start with a slash.
func render(path string) (*Page, error) {
	if !strings.HasPrefix(path, "/") {
		return nil, fmt.Errorf("invalid path %q", path)
	}
	return &Page{Path: path, Body: "<h1>" + path[1:] + "</h1>"}, nil
}

// store adds a page, evicting the least recently used one if the cache is full.
func (c *Cache) store(page *Page) {
	if c.order.Len() == c.capacity {
		oldest := c.order.Remove(c.order.Back()).(*Page)
		delete(c.entries, oldest.Path)
	}
	c.entries[page.Path] = c.order.PushFront(page)
}

// Get returns the page at path, rendering and storing it if it is not cached.
func (c *Cache) Get(path string) (*Page, error) {
	var page *Page
	if element, ok := c.entries[path]; ok {
		c.hits++
		c.order.MoveToFront(element)
		page = element.Value.(*Page)
	} else {
		c.misses++
		page, err := render(path)
		if err != nil {
			return nil, err
		}
		c.store(page)
	}
	return page, nil
}

// logLine describes a served page by its path and size.
func logLine(page *Page) string {
	return fmt.Sprintf("200 %-9s %d bytes", page.Path, len(page.Body))
}

func main() {
	cache := NewCache(2)
	requests := []string{"/home", "/pricing", "/home", "about", "/docs", "/home", "/pricing"}
	for _, path := range requests {
		page, err := cache.Get(path)
		if err != nil {
			fmt.Println("400", err)
			continue
		}
		fmt.Println(logLine(page))
	}
	fmt.Printf("%d hits, %d misses\n", cache.hits, cache.misses)
}
